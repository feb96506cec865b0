import * as z from "zod";

const oneOrMore = <T extends z.ZodType>(item: T) => z.union([item, z.array(item).min(1)]);
const byNode = <T extends z.ZodType>(value: T) => z.record(z.string(), value).optional();
const scalar = z.union([z.string(), z.number(), z.boolean()]);
const values = z.record(z.string(), z.unknown());

export const attemptSchema = z.strictObject({
  outcome: z.string().optional(),
  label: z.string().optional(),
  next: oneOrMore(z.string()).optional(),
  context: values.optional(),
  output: z.string().optional(),
  notes: z.string().optional(),
  reason: z.string().optional(),
  verdict: z.boolean().optional(),
  exit_code: z.int().optional(),
  stderr: z.string().optional(),
});

export const expectationSchema = z.strictObject({
  status: z.enum(["success", "fail", "paused"]).optional(),
  reason: z.string().optional(),
  path: z.array(z.string()).optional(),
  visited: z.array(z.string()).optional(),
  not_visited: z.array(z.string()).optional(),
  visits: byNode(z.int().min(0)),
  context: values.optional(),
  in_prompt: byNode(oneOrMore(z.string().min(1))),
  not_in_prompt: byNode(oneOrMore(z.string().min(1))),
});

export const scenarioSchema = z.strictObject({
  name: z.string().optional(),
  goal: z.string().optional(),
  vars: z.record(z.string(), scalar).optional(),
  max_visits: z.int().min(1).optional(),
  finish_order: z.array(z.string()).optional(),
  stages: byNode(oneOrMore(oneOrMore(z.union([z.string(), attemptSchema])))),
  answers: byNode(oneOrMore(z.union([z.string(), z.number(), z.strictObject({ timeout: z.literal(true) })]))),
  expect: expectationSchema.optional(),
});

/** One attempt at a stage. A string is short for `{ outcome }`. */
export interface ScriptedAttempt {
  /** A standard outcome, a word that a route names, or `paused` for a stage that does not end. */
  readonly outcome?: string;
  readonly label?: string;
  /** The ids that it suggests. */
  readonly next?: string | readonly string[];
  readonly context?: Readonly<Record<string, unknown>>;
  /** A model's reply, or a command's stdout. */
  readonly output?: string;
  readonly notes?: string;
  /** Why it failed. */
  readonly reason?: string;
  /** False for a model's stage that failed without saying so itself, as by a timeout. That is retried first. */
  readonly verdict?: boolean;
  readonly exit_code?: number;
  readonly stderr?: string;
}

/** What a scenario answers at a gate, or that the question times out. */
export type ScriptedAnswer = string | number | { readonly timeout: true };
type OneOrMore<T> = T | readonly T[];
type ByName<T> = Readonly<Record<string, T>>;

/** What a scenario's run must do. */
export interface Expectation {
  /** The default is `success`. */
  readonly status?: "success" | "fail" | "paused";
  /** Part of the reason for which the run fails or pauses. */
  readonly reason?: string;
  readonly path?: readonly string[];
  readonly visited?: readonly string[];
  readonly not_visited?: readonly string[];
  readonly visits?: ByName<number>;
  readonly context?: ByName<unknown>;
  /** Text in any of a stage's prompts, or with `node@2` in those of its second visit. */
  readonly in_prompt?: ByName<OneOrMore<string>>;
  readonly not_in_prompt?: ByName<OneOrMore<string>>;
}

/** A run as a test imagines it. It has the shape, and so the spelling, of a `[[scenario]]` in a `.test.toml` file. */
export interface Scenario {
  readonly name?: string;
  readonly goal?: string;
  readonly vars?: ByName<string | number | boolean>;
  readonly max_visits?: number;
  /** The order in which stages inside branches end. By default it is the order in which they start. */
  readonly finish_order?: readonly string[];
  /** What each stage does, visit by visit, with a list inside for a visit's attempts. The last repeats. */
  readonly stages?: ByName<OneOrMore<OneOrMore<string | ScriptedAttempt>>>;
  /** Each is used once. A gate that has none left pauses the run. */
  readonly answers?: ByName<OneOrMore<ScriptedAnswer>>;
  readonly expect?: Expectation;
}

export function listOf<T>(value: OneOrMore<T> | undefined): readonly T[] {
  if (value === undefined) return [];
  return isList(value) ? value : [value];
}

function isList<T>(value: OneOrMore<T>): value is readonly T[] {
  return Array.isArray(value);
}

/** A stage's script as visits, each a list of attempts. */
export function visitsOf(script: NonNullable<Scenario["stages"]>[string] | undefined): ScriptedAttempt[][] {
  return listOf<OneOrMore<string | ScriptedAttempt>>(script).map((visit) =>
    listOf(visit).map((attempt) => (typeof attempt === "string" ? { outcome: attempt } : attempt)),
  );
}

/** Where in a scenario something stands: its keys and list positions, outermost first. */
export type KeyPath = readonly PropertyKey[];

/** A mistake in a scenario. */
export interface Problem {
  readonly at: KeyPath;
  readonly message: string;
}

/** A scenario cannot be run as it is written. For a file, each line of the message starts with `FILE:LINE`. */
export class ScenarioError extends Error {
  override readonly name = "ScenarioError";
}
