import type { StageOrder } from "../engine/protocol.js";
import { runningOrder } from "../engine/step.js";
import type { Executed } from "./execute-stage.js";
import type { RunScope } from "./run-scope.js";

/** What a driver does with an attempt that is held no longer. */
export interface Releases {
  /** Runs it again, to hear its answer. */
  again(order: StageOrder, executed: Executed): void;
  /** Tells the engine that it has paused. */
  pause(order: StageOrder, executed: Executed): void;
}

/**
 * The attempts that found nobody to ask. A paused branch goes on only at a resume, so the engine is not told of their
 * pauses while other branches are at work: an answer may still come from another process.
 */
export class HeldQuestions {
  readonly #held = new Map<StageOrder, Executed>();
  /** The answers that have woken an attempt. One that it leaves in the inbox must not wake it for ever. */
  readonly #offered = new Set<number>();
  #stopWatching: (() => void) | undefined;

  constructor(
    private readonly run: RunScope,
    private readonly releases: Releases,
  ) {}

  /** Holds the attempt if it paused for a question, and says whether it did. */
  hold(order: StageOrder, executed: Executed): boolean {
    const { event } = executed;
    if (event.type !== "stage_paused" || event.pause.cause !== "question") return false;
    this.#held.set(order, executed);
    this.#stopWatching ??= this.run.inbox.watch(() => this.review(), this.run.abandon);
    return true;
  }

  /** Wakes those that have an answer, and pauses the rest if nothing else is under way. */
  review(): void {
    const { ledger, signal } = this.run;
    if (signal.aborted) return;
    for (const [order, executed] of this.#held) {
      if (!runningOrder(ledger.state, order.serial)) this.#held.delete(order);
      else if (this.#hasNewAnswer(order)) {
        this.#held.delete(order);
        this.releases.again(order, executed);
      }
    }
    if (this.#held.size < ledger.state.running.size) return;
    for (const [order, executed] of this.#held) this.releases.pause(order, executed);
    this.#held.clear();
  }

  close(): void {
    this.#stopWatching?.();
  }

  /** The question is the attempt's own, or its child run's. */
  #hasNewAnswer({ serial }: StageOrder): boolean {
    const { id: runId, inbox, ledger } = this.run;
    const askers = [`${runId}.${serial}`, ledger.history.stages.get(serial)?.journalId ?? []].flat();
    const answer = inbox
      .pending("answer")
      .find(({ id, questionId }) => !this.#offered.has(id) && askers.some((by) => questionId?.startsWith(`${by}.`)));
    if (answer) this.#offered.add(answer.id);
    return answer !== undefined;
  }
}
