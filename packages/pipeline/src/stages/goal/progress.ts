import * as z from "zod";
import type { Context } from "../../engine/context.js";
import { planSchema, type Subtask, subtaskSchema } from "./plan.js";

const KEY = "plan.standing";

const progressSchema = z.object({
  /** How many plans have been made, and the latest with its pipeline. */
  number: z.number().default(0),
  plan: planSchema.optional(),
  dot: z.string().default(""),
  /** The number of the last plan that was carried out. */
  tried: z.number().default(0),
  /** What the person said of the plans that they sent back. */
  comments: z.array(z.string()).default([]),
  finished: z.array(subtaskSchema).default([]),
  /** What the last plan that was carried out left undone, and an account of why. */
  unfinished: z.array(subtaskSchema).default([]),
  setback: z.string().default(""),
});

/** How far a goal has come. It travels in the run's context, so it is journaled with each step, and a fork has it. */
export type GoalProgress = z.output<typeof progressSchema>;

export function progressIn(context: Context): GoalProgress {
  return progressSchema.parse(context.get(KEY) ?? {});
}

export function progressUpdate(progress: GoalProgress): Record<string, GoalProgress> {
  return { [KEY]: progress };
}

/** The earlier subtasks whose work none of these takes over, under the same id or with `replaces`. */
export function notTakenOver(earlier: readonly Subtask[], subtasks: readonly Subtask[]): Subtask[] {
  const taken = new Set(subtasks.flatMap(({ id, replaces }) => [id, ...replaces]));
  return earlier.filter(({ id }) => !taken.has(id));
}
