import type { JournalEntry } from "@attractor/store";
import type { StageStatus } from "../engine/outcome.js";
import type { Notice, StageRef } from "../engine/protocol.js";
import type { Question } from "../stages/interview/interviewer.js";
import type { VerificationResult } from "../stages/verification/result.js";
import type { Changes, Remark, RunEnd, RunRecord, RunStarted, Shortfalls, StageFailure, StageWork } from "./records.js";
import type { RunSettings } from "./settings.js";

/** One attempt at a stage, as far as it has come. */
export interface StageReport extends StageRef {
  status: StageStatus | "running" | "paused" | "interrupted" | "cancelled";
  readonly startedAt: number;
  /** When it finished, paused or was cancelled. */
  endedAt?: number;
  durationMs: number;
  costUsd: number;
  /** Why it failed or paused, or its notes. */
  detail?: string;
  model?: string;
  /** The session or the child run that did its work. */
  journalId?: string;
  changes?: Changes;
  childFilesWritten?: readonly string[];
  verification?: VerificationResult;
  /** For a gate that passed by itself, what it went by. */
  autoApproved?: { readonly confidence: number; readonly threshold: number };
  /** Where the run went next, and why. */
  route?: { readonly to: string; readonly edge?: number; readonly explanation: string };
}

/** What has happened in a run: a fold over its journal that needs neither the graph nor the engine. */
export class History {
  readonly started: RunStarted;
  /** By serial, in the order that they began. */
  readonly stages = new Map<number, StageReport>();
  readonly path: string[] = [];
  readonly completed: string[] = [];
  readonly openQuestions = new Map<string, Question>();
  /** The ids of those that were answered, timed out or ended with their stage. */
  readonly closedQuestions = new Set<string>();
  /** What its stages have added to the tests, which `@tests` leaves free. */
  readonly addedTests = new Set<string>();
  settings: RunSettings;
  end: RunEnd | undefined;
  /** The time for which a process has been running it. */
  activeMs = 0;
  /** The first and the latest snapshot of the workspace. */
  snapshots: Changes | undefined;
  /** The last record that has been taken in. */
  seq = 1;
  /** In a run that began with a goal, the latest plan, and the attempt that made it. */
  planMade: Extract<Remark, { type: "plan_made" }> | undefined;
  #lastAt: number;
  #queued = false;
  /** By node, for its latest attempt that ended. */
  readonly #shortfalls = new Map<string, Shortfalls>();
  /** For each attempt that is under way, the `activeMs` up to which its duration is counted. */
  readonly #countedTo = new Map<number, number>();
  readonly #latestByCursor = new Map<string, StageReport>();

  constructor({ record, at }: JournalEntry<RunRecord>) {
    if (record.type !== "run_started") throw new Error("A run's journal must begin with run_started.");
    this.started = record;
    this.settings = record.settings;
    this.#lastAt = at;
  }

  get shortfalls(): Shortfalls {
    const all = [...this.#shortfalls.values()];
    return { failures: all.flatMap(({ failures }) => failures), partials: all.flatMap(({ partials }) => partials) };
  }

  add({ record, at, seq }: JournalEntry<RunRecord>): void {
    this.seq = seq;
    const wasAtRest = this.end || this.#queued || record.type === "run_resumed" || record.type === "run_queued";
    if (!wasAtRest) this.activeMs += Math.max(0, at - this.#lastAt);
    this.#queued = record.type === "run_queued";
    this.#lastAt = at;
    switch (record.type) {
      case "run_resumed":
      case "run_queued":
        this.settings = record.settings;
        this.end = undefined;
        break;
      case "step":
        if (record.work && "serial" in record.event) this.#addWork(record.event.serial, record.work);
        for (const notice of record.notices) this.#addNotice(notice, at, record.work);
        for (const test of record.work?.addedTests ?? []) this.addedTests.add(test);
        break;
      case "delegated":
        if (!record.independent) this.#update(record.serial, { journalId: record.journalId });
        break;
      case "memo":
        // An answer is noted under its question's id, in the commit that takes it from the inbox.
        this.#closeQuestion(record.key);
        break;
      case "charge":
        this.#update(record.serial, { costUsd: (this.stages.get(record.serial)?.costUsd ?? 0) + record.spend.costUsd });
        break;
      case "snapshot":
        this.snapshots = { before: this.snapshots?.before ?? record.id, after: record.id };
        break;
      case "remark":
        this.#addRemark(record.remark);
        break;
      case "run_ended": {
        const { type: _, ...end } = record;
        this.end = end;
        break;
      }
    }
  }

  /** The time that an attempt has had by the moment `at`. One that is stopped reports none, so the journal's counts. */
  durationAt({ serial, durationMs }: StageReport, at: number): number {
    const countedTo = this.#countedTo.get(serial);
    if (countedTo === undefined) return durationMs;
    const sinceLastRecord = this.end || this.#queued ? 0 : Math.max(0, at - this.#lastAt);
    return durationMs + this.activeMs - countedTo + sinceLastRecord;
  }

  #countTime(serial: number): void {
    const stage = this.stages.get(serial);
    if (stage) stage.durationMs = this.durationAt(stage, this.#lastAt);
    this.#countedTo.set(serial, this.activeMs);
  }

  #addWork(serial: number, { durationMs, costUsd, model, changes, verification, childFilesWritten }: StageWork): void {
    const stage = this.stages.get(serial);
    if (!stage) return;
    stage.durationMs += durationMs;
    this.#countedTo.set(serial, this.activeMs);
    this.#update(serial, { costUsd: costUsd ?? stage.costUsd, model, changes, verification, childFilesWritten });
  }

  #addNotice(notice: Notice, at: number, work: StageWork | undefined): void {
    switch (notice.type) {
      case "stage_started": {
        const { type: _, resumed, ...ref } = notice;
        this.#countTime(ref.serial);
        if (resumed) {
          this.#update(ref.serial, { status: "running", detail: undefined, endedAt: undefined });
          return;
        }
        const stage: StageReport = { ...ref, status: "running", startedAt: at, durationMs: 0, costUsd: 0 };
        this.stages.set(ref.serial, stage);
        this.#latestByCursor.set(ref.cursor, stage);
        if (ref.attempt === 1) this.path.push(ref.node);
        return;
      }
      case "stage_completed":
        this.completed.push(notice.node);
        this.#shortfalls.set(notice.node, shortfallsOf(notice, work?.inChild));
        this.#settle(notice.serial, notice.status, notice.notes);
        return;
      case "stage_failed":
        if (!notice.willRetry) this.completed.push(notice.node);
        if (!notice.passedOn)
          this.#shortfalls.set(notice.node, { failures: [{ node: notice.node, reason: notice.reason }], partials: [] });
        this.#settle(notice.serial, notice.status, notice.reason);
        return;
      case "stage_cancelled":
        this.#countTime(notice.serial);
        this.#settle(notice.serial, "cancelled", undefined);
        return;
      case "stage_paused":
        this.#countedTo.delete(notice.serial);
        this.#update(notice.serial, { status: "paused", detail: notice.pause.reason, endedAt: this.#lastAt });
        return;
      case "edge_taken": {
        const stage = this.#latestByCursor.get(notice.cursor);
        if (!stage) return;
        const { to, edge, explanation } = notice;
        // A cursor that an exit turned back made two moves after one stage.
        const before = stage.route && `${stage.route.to} was next, but `;
        stage.route = { to, edge: stage.route?.edge ?? edge, explanation: `${before ?? ""}${explanation}` };
        return;
      }
    }
  }

  #addRemark(remark: Remark): void {
    if (remark.type === "plan_made") this.planMade = remark;
    else if (remark.type === "interview_started") this.openQuestions.set(remark.question.id, remark.question);
    else if ("questionId" in remark) this.#closeQuestion(remark.questionId);
    else if (remark.type === "gate_auto_approved")
      this.#update(remark.serial, { autoApproved: { confidence: remark.confidence, threshold: remark.threshold } });
  }

  #closeQuestion(id: string): void {
    if (this.openQuestions.delete(id)) this.closedQuestions.add(id);
  }

  #settle(serial: number, status: StageReport["status"], detail: string | undefined): void {
    this.#update(serial, { status, detail, endedAt: this.#lastAt });
    this.#countedTo.delete(serial);
    for (const [id, question] of this.openQuestions) {
      if (question.serial === serial) this.#closeQuestion(id);
    }
  }

  #update(serial: number, fields: Partial<StageReport>): void {
    Object.assign(this.stages.get(serial) ?? {}, fields);
  }
}

function shortfallsOf(
  { node, status, notes, passedOn }: Extract<Notice, { type: "stage_completed" }>,
  inChild: Shortfalls | undefined,
): Shortfalls {
  const below = (stages: readonly StageFailure[] = []): StageFailure[] =>
    stages.map((stage) => ({ ...stage, node: `${node}/${stage.node}` }));
  const own = status === "partial_success" && !passedOn ? [{ node, reason: notes || "it gave no reason" }] : [];
  return { failures: below(inChild?.failures), partials: [...below(inChild?.partials), ...own] };
}

/** Folds a whole journal. */
export function historyOf(entries: Iterable<JournalEntry<RunRecord>>): History {
  let history: History | undefined;
  for (const entry of entries) {
    if (history) history.add(entry);
    else history = new History(entry);
  }
  if (!history) throw new Error("A run's journal cannot be empty.");
  return history;
}
