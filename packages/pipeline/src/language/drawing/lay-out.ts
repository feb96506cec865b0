import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { LIMITS } from "../text/limits.js";

/** A pipeline could not be laid out. */
export class DrawingError extends Error {
  override readonly name = "DrawingError";
}

let thread: Worker | undefined;
/** Settles when the thread has done all that it has been asked. */
let backlog: Promise<unknown> = Promise.resolve();

/**
 * Turns Graphviz's DOT into SVG, one graph at a time. A few kilobytes of tangled edges can take minutes, so that is
 * done on a thread of its own, which holds nothing else up and can be stopped.
 */
export function layOut(dot: string, signal: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const giveUp = (): void => reject(signal.reason);
    signal.addEventListener("abort", giveUp);
    backlog = backlog
      .then(() => render(dot, signal))
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", giveUp));
  });
}

async function render(dot: string, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted();
  thread ??= startThread();
  const worker = thread;
  const timeUp = AbortSignal.timeout(LIMITS.layoutSeconds * 1000);
  try {
    worker.ref();
    worker.postMessage(dot);
    const [svg] = await once(worker, "message", { signal: AbortSignal.any([signal, timeUp]) });
    worker.unref();
    return svg;
  } catch (cause) {
    // It is still at work, or has failed and cannot be trusted.
    thread = undefined;
    await worker.terminate();
    const why = timeUp.aborted ? ` in ${LIMITS.layoutSeconds} seconds, which is the limit.` : `: ${String(cause)}`;
    throw new DrawingError(`Graphviz could not lay the pipeline out${why}`, { cause });
  }
}

function startThread(): Worker {
  // Some of Node's flags, such as --input-type, are refused by a thread.
  const worker = new Worker(new URL("layout-worker.js", import.meta.url), { execArgv: [] });
  // A failure that came just as its graph was given up would otherwise end the process.
  return worker.on("error", () => {
    thread = undefined;
  });
}
