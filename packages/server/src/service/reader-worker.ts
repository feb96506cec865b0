// A thread's entry. Each build puts it beside its other files, and so does `test/build-reader.ts`.
import { parentPort } from "node:worker_threads";
import type { Job, Reply } from "./reader.js";
import { readerJobs } from "./reader-jobs.js";
import { refusalOf } from "./service-error.js";

async function replyTo({ name, input }: Job): Promise<Reply<unknown>> {
  try {
    return { result: await Reflect.apply(readerJobs[name], undefined, input) };
  } catch (error) {
    // An error loses its class between threads.
    const refusal = refusalOf(error);
    if (refusal) return { refusal };
    throw error;
  }
}

parentPort?.on("message", async (job: Job) => parentPort?.postMessage(await replyTo(job)));
