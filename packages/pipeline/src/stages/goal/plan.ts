import * as z from "zod";
import { plainText } from "./dot-text.js";

export const MOST_SUBTASKS = 30;

/** The bound is kept out of the JSON Schema, since local servers spell each one out in a grammar. */
function text(longest: number): z.ZodType<string, string> {
  return z
    .string()
    .refine((written) => written.length <= longest, `must be at most ${longest} characters`)
    .transform(plainText);
}

/** Models write null for what they leave out, and a lone item without its list. */
function optionalText(longest: number): z.ZodType<string> {
  const joined = (value: unknown): unknown => (Array.isArray(value) ? value.join("\n") : (value ?? ""));
  return z.preprocess(joined, text(longest)).default("");
}

function listOf(item: z.ZodType<string>): z.ZodType<string[]> {
  const listed = (value: unknown): unknown[] => [value ?? []].flat().filter((each) => each !== "");
  return z
    .preprocess(listed, z.array(item).max(MOST_SUBTASKS))
    .transform((items) => [...new Set(items)])
    .default([]);
}

const filled = (value: string): boolean => value !== "";
const id = z
  .preprocess((value) => (typeof value === "number" ? String(value) : value), z.string().transform(subtaskId))
  .refine(filled, "must have a letter or a digit");

const acceptanceSchema = z.strictObject({
  command: z
    .preprocess((value) => value ?? "", text(2000))
    .default("")
    .describe("A bash command, run in the workspace, that exits 0 only if the work is right."),
  files: listOf(text(300)).describe("Paths, relative to the workspace, that must exist."),
  criteria: optionalText(4000).describe("What a reviewer must find true. For what no command can show."),
});

export const subtaskSchema = z.strictObject({
  id: id.describe("A short name in snake_case, such as add_parser."),
  title: optionalText(200).describe("What it does, in a few words."),
  task: text(10_000)
    .refine(filled, "must not be empty")
    .describe("The whole instruction for an agent that has not seen what you have read."),
  depends_on: listOf(id).describe("The ids of the subtasks that must be finished first."),
  replaces: listOf(id).describe(
    "Only when planning again: the ids of earlier subtasks whose work this one takes over.",
  ),
  changes_tests: listOf(text(300)).describe(
    "The paths of the tests and test settings that it must edit or delete, and that exist before it starts.",
  ),
  installs: listOf(text(100)).describe(
    "Programs that a check needs, that are missing now, and that it installs or replaces.",
  ),
  acceptance: acceptanceSchema.describe("How to tell that it is done. Give at least one check."),
});

export const planSchema = z.strictObject({
  subtasks: z.array(subtaskSchema).max(MOST_SUBTASKS).default([]),
  acceptance: z
    .preprocess((value) => value ?? undefined, acceptanceSchema.optional())
    .optional()
    .describe("How to tell, after the last subtask, that the whole goal is met."),
  blocked: optionalText(4000).describe("Only if the goal cannot be reached: why. Then give no subtasks."),
});

/** The checks that work must pass. One that is empty is not made. */
export type Acceptance = z.output<typeof acceptanceSchema>;
export type Subtask = z.output<typeof subtaskSchema>;
/** What a planner hands in. */
export type Plan = z.output<typeof planSchema>;

/** Subtasks in steps, each after all that it depends on. Those on or behind a cycle are left out. */
export function stepsOf(subtasks: readonly Subtask[]): Subtask[][] {
  const steps: Subtask[][] = [];
  const waiting = new Map(subtasks.map((subtask) => [subtask.id, subtask]));
  for (;;) {
    const ready = [...waiting.values()].filter(({ depends_on }) => !depends_on.some((other) => waiting.has(other)));
    if (ready.length === 0) return steps;
    for (const subtask of ready) waiting.delete(subtask.id);
    steps.push(ready);
  }
}

const LONGEST_ID = 40;

/** DOT's keywords, the ends of a pipeline, and the names of the stages and folders that a goal's run has anyway. */
const RESERVED =
  /^(digraph|graph|subgraph|node|edge|strict|start|exit|end|plan|approve|comment|work|stuck|artifacts|check_goal|(fork|join)_\d+|recheck_.*|\d.*)$/;

/** What a model calls a subtask, as a name that is safe for a node, a folder and a shell. It is empty if nothing is left. */
export function subtaskId(written: string): string {
  const words =
    written
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const name = shortened(words.join("_"));
  return RESERVED.test(name) ? shortened(`task_${name}`) : name;
}

function shortened(name: string): string {
  return [...name].slice(0, LONGEST_ID).join("").replace(/_$/, "");
}
