import { type Interviewer, type Question, RunError, type RunEvent, type RunResult } from "@attractor/pipeline";
import { RunEventReader } from "@attractor/pipeline/internal";
import { historyOf, openingOf, RunReader, type RunRecord, resultOf } from "@attractor/pipeline/internal/driver";
import type { RemoteRun } from "../options.js";
import type { RunTracker } from "./run-tracker.js";

const MAX_UNKNOWN_ANSWERS = 20;

type Ended = Extract<RunEvent, { type: "run_ended" }>;

/** Follows a run until it stops, as the process that runs a local one does. */
export class Follower {
  readonly opening: RunEvent;
  readonly #tracker: RunTracker;
  readonly #events: RunEventReader;
  readonly #reader: RunReader;
  /** The run may look stopped until this request has been dealt with. */
  #awaited: string | undefined;
  /** How many events are yet to be left out. */
  #inherited = 0;
  #end: Ended | undefined;
  /** The questions that have been put to the person, and a way to take back each that is still unanswered. */
  readonly #asked = new Map<string, AbortController | undefined>();
  #faults: unknown[] = [];

  /** Of a resumed run, it leaves out what the mirror already has, and of a fork the records that it has inherited. */
  constructor(tracker: RunTracker, type: "run_started" | "run_resumed", inherited: readonly RunRecord[] = []) {
    this.#tracker = tracker;
    this.#events = new RunEventReader(tracker.mirror.store, tracker.run.id);
    this.#reader = new RunReader(tracker.mirror.store, tracker.run.id);
    const report = this.#reader.report();
    this.opening = openingOf(type, report, report.runDir);
    if (type === "run_resumed") this.#newEvents();
    this.#inherited = inherited.flatMap<unknown>((record) => (record.type === "step" ? record.notices : [])).length;
  }

  await(requestId: string): void {
    this.#awaited = requestId;
  }

  async follow({ onEvent, interviewer, signal }: Parameters<RemoteRun["follow"]>[0] = {}): Promise<RunResult> {
    const tracker = this.#tracker;
    let cancelling = false;
    try {
      onEvent?.(this.opening);
      for (; ; await tracker.lookLater(cancelling ? undefined : signal)) {
        if (signal?.aborted && !cancelling) {
          cancelling = true;
          this.#awaited = await tracker.send({ type: "cancel" });
        }
        if (this.#awaited && tracker.receiptOf(this.#awaited)) this.#awaited = undefined;
        await tracker.syncIfDue();
        for (const event of this.#newEvents()) onEvent?.(event);
        if (interviewer && !cancelling) this.#interview(interviewer);
        if (this.#faults.length > 0) throw this.#faults[0];
        const end = cancelling && tracker.isUnattended ? this.#unheardCancellation() : this.#endIfOver(cancelling);
        if (!end) continue;
        await tracker.writeRunFolder();
        onEvent?.(end);
        const { type: _type, timestamp: _timestamp, ...result } = end;
        return result;
      }
    } finally {
      for (const asking of this.#asked.values()) asking?.abort();
    }
  }

  /** A pause for a question that is then answered is no end, so only the last end is told, and only one opening. */
  #newEvents(): RunEvent[] {
    return [...this.#events.read()].filter((event) => {
      if (event.type === "run_ended") this.#end = event;
      if (event.type === "run_resumed") this.#end = undefined;
      return !["run_started", "run_resumed", "run_ended"].includes(event.type) && this.#inherited-- <= 0;
    });
  }

  #endIfOver(cancelling: boolean): Ended | undefined {
    const { memo, isClosed, run } = this.#tracker;
    if (isClosed && !memo.isStopped) throw new Error(`The workflow of run ${run.id} was ended from outside.`);
    const isAsking = !cancelling && [...this.#asked.values()].some(Boolean);
    return memo.isStopped && this.#tracker.isMirrored && !this.#awaited && !isAsking ? this.#end : undefined;
  }

  #unheardCancellation(): Ended {
    const { runId, costUsd, unpricedTokens } = this.#reader.listing();
    const reason = "It will be cancelled as soon as a worker is there.";
    const end = { status: "cancelled", reason, costUsd, unpricedTokens } as const;
    const result = resultOf(runId, historyOf(this.#tracker.mirror.journalOf().read()), end);
    return { type: "run_ended", ...result, timestamp: Date.now() };
  }

  #interview(interviewer: Interviewer): void {
    const { questions } = this.#reader.report();
    for (const [id, asking] of this.#asked) if (!questions.some((open) => open.id === id)) asking?.abort();
    // Until then, the open questions may be the very ones that the request answers.
    if (this.#awaited) return;
    for (const question of questions.filter(({ id }) => !this.#asked.has(id))) {
      const asking = new AbortController();
      this.#asked.set(question.id, asking);
      this.#ask(interviewer, question, asking.signal)
        .catch((error: unknown) => asking.signal.aborted || this.#faults.push(error))
        .finally(() => this.#asked.set(question.id, undefined));
    }
  }

  async #ask(interviewer: Interviewer, question: Question, signal: AbortSignal): Promise<void> {
    for (let tries = 0; tries < MAX_UNKNOWN_ANSWERS; tries++) {
      const answer = await interviewer.ask(question, signal);
      if (signal.aborted || "skipped" in answer) return;
      try {
        const given = { value: answer.value, question: question.id };
        this.#awaited = (await this.#tracker.sendAnswer(this.#tracker.run.id, given)).requestId;
        return;
      } catch (error) {
        if (!(error instanceof RunError)) throw error;
        interviewer.inform?.(error.message, question.stage);
        if (error.code !== "not_ready") return;
      }
    }
  }
}
