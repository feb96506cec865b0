import type { Run, RunServices } from "@attractor/pipeline";
import { isWorkspaceInUse } from "@attractor/pipeline/internal";
import type { Store } from "@attractor/store";
import { ActiveRun } from "./active-run.js";
import { ServiceError } from "./service-error.js";
import type { Turns } from "./turns.js";

export interface SchedulerParts {
  readonly store: Store;
  readonly concurrency: number;
  readonly turns: Turns;
  /** A queued run's turn has come. It calls `launch` at once, or loses its place. */
  onTurn(id: string): void;
  /** A run has stopped, for whatever reason. */
  onStopped(id: string): void;
  onError(error: unknown): void;
}

/** Decides which runs work: so many at once, one in each workspace, and the oldest first. */
export class Scheduler {
  readonly #parts: SchedulerParts;
  /** Each with a promise of its end. */
  readonly #active = new Map<ActiveRun, Promise<void>>();
  /** The workspace of each queued run, oldest first. */
  readonly #queue = new Map<string, string | undefined>();
  #closed = false;

  constructor(parts: SchedulerParts) {
    this.#parts = parts;
  }

  isRunning(id: string): boolean {
    return [...this.#active.keys()].some((run) => run.id === id);
  }

  /** Whether a run could be at work now, without passing one that waits. */
  hasRoomIn(workspace: string | undefined): boolean {
    if (!this.#hasFreeSlot()) return false;
    return workspace === undefined || (!this.isTaken(workspace) && ![...this.#queue.values()].includes(workspace));
  }

  isTaken(workspace: string): boolean {
    return this.#runIn(workspace) !== undefined || isWorkspaceInUse(this.#parts.store, workspace);
  }

  enqueue(id: string, workspace: string | undefined): void {
    this.#queue.set(id, workspace);
    this.advance();
  }

  forget(id: string): void {
    this.#queue.delete(id);
  }

  /** Opens a run now. If no slot is free, its first stage that does any work waits for one. */
  async launch(
    workspace: string | undefined,
    open: (services: RunServices) => Promise<Run>,
    id?: string,
  ): Promise<Run> {
    if (this.#closed) throw new ServiceError("unavailable", "The server is shutting down.");
    const active = new ActiveRun(workspace, this.#parts.turns, () => this.advance());
    active.id = id;
    active.hasSlot = this.#hasFreeSlot();
    const opening = open(active.services);
    this.#active.set(active, this.#attend(active, opening));
    return opening;
  }

  /** Hands out what is free. Call it now and then too, as other processes free workspaces without a word. */
  advance(): void {
    if (this.#closed) return;
    const runs = [...this.#active.keys()];
    for (const run of runs) if (run.isWaiting) run.hasSlot = false;
    for (const run of runs) if (!run.hasSlot && !run.isWaiting && this.#hasFreeSlot()) run.grantSlot();

    const taken = new Set<string>();
    for (const [id, workspace] of this.#queue) {
      if (workspace !== undefined && taken.has(workspace)) continue;
      if (!this.#hasFreeSlot()) return;
      if (workspace !== undefined && this.isTaken(workspace)) {
        taken.add(workspace);
        const holder = this.#runIn(workspace);
        if (holder?.isWaiting) holder.park();
        continue;
      }
      this.#queue.delete(id);
      this.#parts.onTurn(id);
    }
  }

  /** Stops every run, and starts no more. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const run of this.#active.keys()) run.stop();
    await Promise.all(this.#active.values());
  }

  async #attend(active: ActiveRun, opening: Promise<Run>): Promise<void> {
    // Whoever launched it hears of a failure to open.
    const run = await opening.catch(() => undefined);
    active.id ??= run?.id;
    await run?.result.catch(this.#parts.onError);
    this.#active.delete(active);
    try {
      if (run) this.#parts.onStopped(run.id);
      this.advance();
    } catch (error) {
      this.#parts.onError(error);
    }
  }

  #hasFreeSlot(): boolean {
    return [...this.#active.keys()].filter(({ hasSlot }) => hasSlot).length < this.#parts.concurrency;
  }

  #runIn(workspace: string): ActiveRun | undefined {
    return [...this.#active.keys()].find((run) => run.workspace === workspace);
  }
}
