import type { RunResult } from "../../record/events.js";
import type { PlanningOptions } from "../../record/options.js";
import type { RunOptions } from "../../runs/options.js";
import type { Run } from "../../runs/sitting.js";
import { startRun } from "../../runs/start-run.js";
import { goalPipeline } from "./goal-pipeline.js";

/** How to work towards a goal. Each plan is put to the `interviewer`, unless `autoApprove` is set. */
export interface GoalOptions extends Omit<RunOptions, "goal" | "variables" | "simulate">, PlanningOptions {}

/** Has a model plan a goal, and carries the plan out as one run, which `resumeRun` resumes like any other. */
export async function startGoal(goal: string, options: GoalOptions = {}): Promise<Run> {
  return startRun(goalPipeline(goal, options), options);
}

/** Works towards a goal until the run ends or pauses. It throws only if nothing could be started. */
export async function runGoal(goal: string, options: GoalOptions = {}): Promise<RunResult> {
  return (await startGoal(goal, options)).result;
}
