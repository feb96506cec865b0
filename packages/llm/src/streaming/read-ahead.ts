import type { Batches } from "./batched-stream.js";

/** Passes batches on at their reader's pace. `runToEnd` stops waiting for the reader, and keeps for it what comes. */
export function readAhead<T>(source: Batches<T>): { batches: Batches<T>; runToEnd(): Promise<void> } {
  const kept: ReturnType<Batches<T>["next"]>[] = [];

  async function* read(): Batches<T> {
    try {
      for (;;) {
        const { done, value } = await (kept.shift() ?? source.next());
        if (done) return;
        yield value;
      }
    } finally {
      await source.return();
    }
  }

  async function runToEnd(): Promise<void> {
    for (;;) {
      const next = source.next();
      kept.push(next);
      // The reader gets an error in its turn.
      const { done } = await next.catch(() => ({ done: true }));
      if (done) return;
    }
  }

  return { batches: read(), runToEnd };
}
