import type { Store } from "@attractor/store";
import type { DrawnRun } from "../../language/drawing/run-marks.js";
import { type RunReport, readRun } from "./read-run.js";

/** A run with its pipeline, for a drawing. One that began with a goal is drawn as its latest plan. */
export function runToDraw(store: Store, reference: string): DrawnRun & Pick<RunReport, "source"> {
  const run = readRun(store, reference);
  if (!run.plan) return run;
  if (run.plan.runId !== undefined) return readRun(store, run.plan.runId);
  return { path: [], stages: [], source: { ...run.source, text: run.plan.dot } };
}
