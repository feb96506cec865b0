import * as z from "zod";

const oneOrMore = <T extends z.ZodType>(item: T) => z.union([item, z.array(item).min(1)]);
const byNode = <T extends z.ZodType>(value: T) => z.record(z.string(), value).optional();
const scalar = z.union([z.string(), z.number(), z.boolean()]);
const values = z.record(z.string(), z.unknown());

const ITEM_STATUSES = ["success", "partial_success", "skipped", "fail", "cancelled", "paused", "pending"] as const;
const LANDINGS = ["success", "conflict", "command_fails", "fail"] as const;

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
  list: z.union([z.string(), z.array(z.unknown())]).optional(),
});

export const expectationSchema = z.strictObject({
  status: z.enum(["success", "fail", "paused"]).optional(),
  reason: z.string().optional(),
  path: z.array(z.string()).optional(),
  visited: z.array(z.string()).optional(),
  not_visited: z.array(z.string()).optional(),
  visits: byNode(z.int().min(0)),
  items: z.record(z.string(), z.enum(ITEM_STATUSES)).optional(),
  context: values.optional(),
  in_prompt: byNode(oneOrMore(z.string().min(1))),
  not_in_prompt: byNode(oneOrMore(z.string().min(1))),
});

export const scriptSchema = z.strictObject({
  stages: byNode(oneOrMore(oneOrMore(z.union([z.string(), attemptSchema])))),
  answers: byNode(oneOrMore(z.union([z.string(), z.number(), z.strictObject({ timeout: z.literal(true) })]))),
});

export const scenarioSchema = z.strictObject({
  name: z.string().optional(),
  goal: z.string().optional(),
  vars: z.record(z.string(), scalar).optional(),
  max_visits: z.int().min(1).optional(),
  resumes: z.int().min(0).optional(),
  finish_order: z.array(z.string()).optional(),
  ...scriptSchema.shape,
  items: z.record(z.string(), scriptSchema).optional(),
  landings: z.record(z.string(), oneOrMore(z.enum(LANDINGS))).optional(),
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
  /** For a node with `for_each`, what it reads in place of its key. */
  readonly list?: string | readonly unknown[];
}

/** What a scenario answers at a gate, or that the question times out. */
export type ScriptedAnswer = string | number | { readonly timeout: true };
/** How a try at landing ends. `conflict` and `command_fails` give a branch its second try, and `fail` gives it none. */
export type ScriptedLanding = (typeof LANDINGS)[number];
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
  /** How items end, by their labels. */
  readonly items?: ByName<(typeof ITEM_STATUSES)[number]>;
  readonly context?: ByName<unknown>;
  /** Text in any of a stage's prompts, or with `node@2` in those of its second visit. */
  readonly in_prompt?: ByName<OneOrMore<string>>;
  readonly not_in_prompt?: ByName<OneOrMore<string>>;
}

/** What stages and people do. Each item of a `for_each` begins these lists afresh. */
export interface Script {
  /** What each stage does, visit by visit, with a list inside for a visit's attempts. The last repeats. */
  readonly stages?: ByName<OneOrMore<OneOrMore<string | ScriptedAttempt>>>;
  /** Each is used once. A gate that has none left pauses the run. */
  readonly answers?: ByName<OneOrMore<ScriptedAnswer>>;
}

/** A run as a test imagines it. It has the shape, and so the spelling, of a `[[scenario]]` in a `.test.toml` file. */
export interface Scenario extends Script {
  readonly name?: string;
  readonly goal?: string;
  readonly vars?: ByName<string | number | boolean>;
  readonly max_visits?: number;
  /** The order in which stages inside branches end. By default it is the order in which they start. */
  readonly finish_order?: readonly string[];
  /** How often a person resumes the run when a `for_each` has paused it, as after its pilot. */
  readonly resumes?: number;
  /** By an item's label, the scripts that it has in place of the scenario's. */
  readonly items?: ByName<Script>;
  /** By an item's label or a branch's first node, try by try. The last repeats. */
  readonly landings?: ByName<OneOrMore<ScriptedLanding>>;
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
