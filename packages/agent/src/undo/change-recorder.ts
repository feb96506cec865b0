import { messageOf } from "../environment/system-error.js";
import type { Emit } from "../events/session-event.js";
import type { SessionLog } from "../journal/session-log.js";
import type { WorkspaceSnapshots } from "./undo-turn.js";

/**
 * Takes snapshots around calls rather than around turns, so that what the user edits while the model thinks is not
 * taken for the agent's work. Calls of subagents that overlap make one change.
 */
export class ChangeRecorder {
  readonly #snapshots: WorkspaceSnapshots;
  readonly #log: SessionLog;
  readonly #emit: Emit;
  #running = 0;
  #before: Promise<string | undefined> = Promise.resolve(undefined);
  #recorded: Promise<unknown> = Promise.resolve();
  #broken = false;

  constructor(snapshots: WorkspaceSnapshots, log: SessionLog, emit: Emit) {
    this.#snapshots = snapshots;
    this.#log = log;
    this.#emit = emit;
  }

  async around<T>(call: () => Promise<T>): Promise<T> {
    if (this.#running++ === 0) this.#before = this.#recorded.then(() => this.#take());
    const before = await this.#before;
    try {
      return await call();
    } finally {
      if (--this.#running === 0 && before !== undefined) {
        const recording = this.#record(before);
        this.#recorded = Promise.allSettled([recording]);
        await recording;
      }
    }
  }

  async #record(before: string): Promise<void> {
    const after = await this.#take();
    if (after !== undefined && after !== before) this.#log.append({ type: "changed", before, after });
  }

  /** The work matters more than being able to undo it, so a failure is only a warning. */
  async #take(): Promise<string | undefined> {
    if (this.#broken) return undefined;
    try {
      return await this.#snapshots.take();
    } catch (error) {
      this.#broken = true;
      const message = `Changes from here on cannot be undone, because a snapshot failed: ${messageOf(error)}`;
      this.#emit({ type: "warning", code: "snapshot", message });
      return undefined;
    }
  }
}
