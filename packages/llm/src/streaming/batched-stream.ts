import { AbortScope, throwIfAborted } from "../errors/abort.js";
import { AbortError } from "../errors/errors.js";

/** Events in the groups in which they came off the network. */
export type Batches<T> = AsyncGenerator<readonly T[], void, undefined>;

interface Hooks<T> {
  /** Once it is aborted, waiting items are dropped, so that the source's error comes next. */
  signal?: AbortSignal;
  /** Is given the items that have been handed out: at the end of each batch, and at `reportRead`. */
  onRead?(items: readonly T[]): void;
  /** Ends the source's wait when the reader leaves. A generator that is waiting does not hear `return`. */
  interrupt?(): void;
}

/**
 * An async iterator over batches, which hands out one item at a time.
 *
 * An async generator costs several promises for each item that it yields, and a reply passes through several.
 * So the layers pass whole batches to each other (see `batchesOf`), and only the last pays for each item, once.
 */
export class BatchedStream<T> implements AsyncIterableIterator<T> {
  readonly #source: Batches<T>;
  readonly #hooks: Hooks<T>;
  #isClosed = false;
  #batch: readonly T[] = [];
  #index = 0;
  #reported = 0;
  #dropped = false;
  #refill: Promise<boolean> | undefined;

  constructor(source: Batches<T>, hooks: Hooks<T>) {
    this.#source = source;
    this.#hooks = hooks;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<IteratorResult<T, undefined>> {
    const value = this.#batch[this.#index];
    if (value === undefined || this.#hooks.signal?.aborted) {
      this.#dropped ||= value !== undefined;
      this.#refill ??= this.#takeBatch();
      return this.#refill.then((more) => (more ? this.next() : { done: true, value: undefined }));
    }
    this.#index++;
    return Promise.resolve({ done: false, value });
  }

  async return(): Promise<IteratorResult<T, undefined>> {
    this.#isClosed = true;
    this.reportRead();
    this.#batch = [];
    this.#hooks.interrupt?.();
    await this.#source.return();
    return { done: true, value: undefined };
  }

  reportRead(): void {
    if (this.#index > this.#reported) this.#hooks.onRead?.(this.#batch.slice(this.#reported, this.#index));
    this.#reported = this.#index;
  }

  async #takeBatch(): Promise<boolean> {
    this.reportRead();
    try {
      const { done, value } = await this.#source.next();
      if (this.#isClosed) return false;
      this.#batch = done ? [] : value;
      this.#index = 0;
      this.#reported = 0;
      if (done && this.#dropped) throwIfAborted(this.#hooks.signal);
      return !done;
    } catch (error) {
      if (this.#isClosed) return false;
      throw error;
    } finally {
      this.#refill = undefined;
    }
  }

  /** The batches behind a stream: its own if it has them and is unread, or else one for each item. */
  static batchesOf<T>(stream: AsyncIterable<T>): Batches<T> {
    const isBare = stream instanceof BatchedStream && stream.#index === 0 && !stream.#hooks.onRead;
    return isBare ? stream.#source : oneByOne(stream);
  }
}

async function* oneByOne<T>(stream: AsyncIterable<T>): Batches<T> {
  for await (const item of stream) yield [item];
}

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
