import type { PipelineSource } from "../language/graph/pipeline.js";
import type { RunResult } from "../record/events.js";
import { newRunOf, openNewRun } from "./new-run.js";
import type { RunOptions } from "./options.js";
import { openSitting, type Run } from "./sitting.js";

/** Runs a pipeline to its end, or until it pauses. It throws only if nothing could be started. */
export async function runPipeline(source: string | PipelineSource, options: RunOptions = {}): Promise<RunResult> {
  return (await startRun(source, options)).result;
}

/** Checks a pipeline and all that it needs, and starts it. A string is DOT text, whose `@file`s are found from `cwd`. */
export async function startRun(input: string | PipelineSource, options: RunOptions = {}): Promise<Run> {
  const newRun = await newRunOf(input, options);
  return openSitting(options, (host, hold) => openNewRun(host, hold, newRun));
}
