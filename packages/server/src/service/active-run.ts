import type { Answer, RunServices, ScheduledStage } from "@attractor/pipeline";
import { Bell } from "./bell.js";
import type { Turns } from "./turns.js";

/** These cost nothing, so a run may pass them without a slot. */
const IDLE_TYPES = new Set(["start", "exit", "conditional", "wait.human"]);

/** A run that this process is running: whether it is at work, and so needs a slot, or only waits for a person. */
export class ActiveRun {
  /** A new run has none until it has been journaled. */
  id: string | undefined;
  hasSlot = false;
  readonly #stop = new AbortController();
  readonly #granted = new Bell();
  readonly #stages = new Set<ScheduledStage>();
  readonly #questions = new Set<(answer: Answer) => void>();

  constructor(
    /** The folder that it has to itself. A simulation has none. */
    readonly workspace: string | undefined,
    private readonly turns: Turns,
    private readonly onWaitingChanged: () => void,
  ) {}

  /** All that it has under way is questions. */
  get isWaiting(): boolean {
    if (this.#questions.size === 0) return false;
    // Each child run that is under way has a stage above it, which only watches it.
    const watching = new Set(Array.from(this.#stages, ({ runId }) => runId)).size - 1;
    return this.#questions.size >= this.#stages.size - watching;
  }

  get services(): RunServices {
    return {
      signal: this.#stop.signal,
      aroundStage: (stage, perform) => this.#around(stage, perform),
      interviewer: { ask: (_, signal) => this.#ask(signal) },
    };
  }

  grantSlot(): void {
    this.hasSlot = true;
    this.#granted.ring();
  }

  /** Pauses it at its questions, which frees its workspace. They stay open. */
  park(): void {
    for (const answer of this.#questions) answer({ skipped: true });
  }

  stop(): void {
    this.#stop.abort();
  }

  async #around(stage: ScheduledStage, perform: () => Promise<void>): Promise<void> {
    this.#stages.add(stage);
    try {
      while (!this.hasSlot && !IDLE_TYPES.has(stage.type) && !stage.signal.aborted) {
        await this.#granted.wait(stage.signal);
      }
      await this.turns.next();
      await perform();
    } finally {
      this.#stages.delete(stage);
      if (this.#questions.size > 0) this.onWaitingChanged();
    }
  }

  /** Answers come through the run's inbox, from any process. This only keeps the run waiting for them. */
  #ask(signal: AbortSignal): Promise<Answer> {
    return new Promise((resolve) => {
      signal.addEventListener("abort", () => {
        resolve({ skipped: true });
        this.#questions.delete(resolve);
        this.onWaitingChanged();
      });
      this.#questions.add(resolve);
      this.onWaitingChanged();
    });
  }
}
