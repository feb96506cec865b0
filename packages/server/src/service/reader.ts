import { JobThread } from "@attractor/pipeline/internal";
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

let thread: JobThread<Job> | undefined;

/** Does one of `readerJobs` on another thread. A few kilobytes of DOT can take seconds to read. */
export async function inReader<Name extends keyof Jobs>(
  name: Name,
  input: Parameters<Jobs[Name]>,
  signal: AbortSignal = new AbortController().signal,
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  thread ??= new JobThread({ entry: new URL("reader-worker.js", import.meta.url), seconds: SECONDS, failure });
  const reply = await thread.run<Reply<Awaited<ReturnType<Jobs[Name]>>>>({ name, input }, signal);
  if ("result" in reply) return reply.result;
  const { code, error, diagnostics } = reply.refusal;
  throw new ServiceError(code, error, diagnostics);
}

function failure(cause: unknown, isTimeUp: boolean): Error {
  if (isTimeUp) {
    return new ServiceError("too_large", `The pipeline could not be read in ${SECONDS} seconds, which is the limit.`);
  }
  if (cause instanceof Error && "code" in cause && cause.code === "ERR_WORKER_OUT_OF_MEMORY") {
    return new ServiceError("too_large", "The pipeline could not be read in the memory that the server has.");
  }
  return new Error(`The pipeline could not be read: ${String(cause)}`, { cause });
}
