import { setImmediate } from "node:timers/promises";
import { codeOf } from "@attractor/agent/internal";
import type { PipelineSource, PreparedPipeline, PrepareOptions } from "@attractor/pipeline";
import { JobThread, preparing } from "@attractor/pipeline/internal";
import type { Refusal } from "../api/diagnostics.js";
import type { readerJobs } from "./reader-jobs.js";
import { ServiceError } from "./service-error.js";

const SECONDS = 60;

type Jobs = typeof readerJobs;

export interface Job {
  readonly name: keyof Jobs;
  readonly input: readonly unknown[];
}

export type Reply<Result> = { readonly result: Result } | { readonly refusal: Refusal };

const JOBS_OF_RUNS: ReadonlySet<keyof Jobs> = new Set(["readToRun", "limitSize", "prepare"]);

/** Runs have a thread to themselves, so that none waits for the validation of a far larger pipeline. */
const threads: { runs?: JobThread<Job>; others?: JobThread<Job> } = {};

/** Does one of `readerJobs` on another thread. A few kilobytes of DOT can take seconds to read. */
export async function inReader<Name extends keyof Jobs>(
  name: Name,
  input: Parameters<Jobs[Name]>,
  signal: AbortSignal = new AbortController().signal,
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  const lane = JOBS_OF_RUNS.has(name) ? "runs" : "others";
  threads[lane] ??= new JobThread({ entry: new URL("reader-worker.js", import.meta.url), seconds: SECONDS, failure });
  const reply = await threads[lane].run<Reply<Awaited<ReturnType<Jobs[Name]>>>>({ name, input }, signal);
  // Taking in a large pipeline has held this thread already, so other requests come before the work on it.
  await setImmediate();
  if ("result" in reply) return reply.result;
  const { code, error, diagnostics } = reply.refusal;
  throw new ServiceError(code, error, diagnostics);
}

/** `preparePipeline` for a run, off this thread if that can be. It refuses one that is too large. */
export async function prepare(source: PipelineSource, options: PrepareOptions): Promise<PreparedPipeline> {
  if (!hasFunctions(options)) return inReader("prepare", [source, options]);
  await inReader("limitSize", [source, options.variables]);
  return prepareInSlices(source, options);
}

/** `preparePipeline` on this thread, with a turn for other requests after each step. */
export async function prepareInSlices(source: PipelineSource, options: PrepareOptions): Promise<PreparedPipeline> {
  const steps = preparing(source, options);
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    await setImmediate();
  }
}

/** A host's functions cannot be sent to another thread. */
export function hasFunctions({ transforms = [], rules = [] }: PrepareOptions): boolean {
  return transforms.length + rules.length > 0;
}

function failure(cause: unknown, isTimeUp: boolean): Error {
  if (isTimeUp) {
    return new ServiceError("too_large", `The pipeline could not be read in ${SECONDS} seconds, which is the limit.`);
  }
  if (codeOf(cause) === "ERR_WORKER_OUT_OF_MEMORY") {
    return new ServiceError("too_large", "The pipeline could not be read in the memory that the server has.");
  }
  return new Error(`The pipeline could not be read: ${String(cause)}`, { cause });
}
