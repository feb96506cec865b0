import type { Snapshots } from "../snapshots/snapshots.js";
import type { Interval } from "../snapshots/store/intervals.js";

/** Whoever keeps what a `ChangeRecorder` finds. */
export interface ChangeListener {
  /** A call is about to run. If the process is killed, this is all that is known of it. */
  started?(before: string): void;
  /** The last of the calls that overlapped has ended. If they changed nothing, the two snapshots are the same. */
  ended(interval: Interval): void;
  /** A snapshot could not be taken. The call runs unrecorded, unless this throws. */
  failed(error: unknown): void;
}

/**
 * Takes snapshots around calls rather than around turns, so that what the user edits while the model thinks is not
 * taken for the agent's work. Calls that overlap, as subagents' do, make one interval.
 */
export class ChangeRecorder {
  readonly #snapshots: Pick<Snapshots, "take">;
  readonly #listener: ChangeListener;
  #running = 0;
  #before: Promise<string | undefined> = Promise.resolve(undefined);
  #recorded: Promise<unknown> = Promise.resolve();

  constructor(snapshots: Pick<Snapshots, "take">, listener: ChangeListener) {
    this.#snapshots = snapshots;
    this.#listener = listener;
  }

  async around<T>(call: () => Promise<T>): Promise<T> {
    if (this.#running++ === 0) this.#before = this.#recorded.then(() => this.#start());
    let before: string | undefined;
    try {
      before = await this.#before;
      return await call();
    } finally {
      if (--this.#running === 0 && before !== undefined) {
        const recording = this.#end(before);
        this.#recorded = Promise.allSettled([recording]);
        await recording;
      }
    }
  }

  async #start(): Promise<string | undefined> {
    const before = await this.#take();
    if (before !== undefined) this.#listener.started?.(before);
    return before;
  }

  async #end(before: string): Promise<void> {
    const after = await this.#take();
    if (after !== undefined) this.#listener.ended({ before, after });
  }

  async #take(): Promise<string | undefined> {
    try {
      return await this.#snapshots.take();
    } catch (error) {
      this.#listener.failed(error);
      return undefined;
    }
  }
}
