import { AbortScope } from "../errors/abort.js";
import { AbortError } from "../errors/errors.js";
import type { Batches } from "./batched-stream.js";

export const closedEarly = (): AbortError => new AbortError("The stream was closed before it finished.");

/** Gives `start` a signal that follows `parent` while the batches are read, and that `interrupt` aborts. */
export function interruptible<T>(parent: AbortSignal | undefined, start: (signal: AbortSignal) => Batches<T>) {
  let scope: AbortScope | undefined;
  async function* read(): Batches<T> {
    scope = new AbortScope(parent);
    try {
      yield* start(scope.signal);
    } finally {
      scope.release();
    }
  }
  return { batches: read(), interrupt: (): void => scope?.abort(closedEarly()) };
}
