import type { Spend } from "@attractor/agent";
import type { JournalInfo, Store } from "@attractor/store";
import type { Pause } from "../engine/protocol.js";
import type { PipelineSource } from "../graph/pipeline.js";
import type { Question } from "../interview/interviewer.js";
import { findRun } from "../journal/find-run.js";
import { historyOf, type StageFailure, type StageReport } from "../journal/history.js";
import { type EndStatus, type RunStarted, type RunSummary, runFormat } from "../journal/records.js";
import { runSpend, runSpendByModel } from "../journal/run-spend.js";
import type { Worktree } from "../journal/settings.js";

/** Where a run stands. One that is `interrupted` lost its process without a word, and can be resumed. */
export type RunStatus = EndStatus | "running" | "interrupted";

/** A run, as a list shows it. Times are in milliseconds since the epoch. */
export interface RunListing {
  readonly runId: string;
  readonly name: string;
  readonly goal: string;
  readonly cwd: string;
  readonly status: RunStatus;
  readonly reason?: string;
  readonly startedAt: number;
  readonly updatedAt: number;
  readonly costUsd: number;
  readonly unpricedTokens: number;
}

/** All that a run's journal says, but for its outputs. */
export interface RunReport extends RunListing {
  readonly path: readonly string[];
  readonly failures: readonly StageFailure[];
  /** Each attempt, with its cost and the reason for the route that followed it. */
  readonly stages: readonly Readonly<StageReport>[];
  readonly costByStage: Readonly<Record<string, number>>;
  readonly spendByModel: Readonly<Record<string, Spend>>;
  readonly durationMs: number;
  readonly pauses: readonly Pause[];
  readonly failedNode?: string;
  readonly failedOutput?: string;
  readonly simulate: boolean;
  /** The questions that wait for an answer, those of child runs included. */
  readonly questions: readonly Question[];
  readonly runDir: string;
  readonly worktree?: Worktree;
  readonly forkedFrom?: RunStarted["forkedFrom"];
  readonly source: PipelineSource;
}

/** Runs, newest first. */
export function listRuns(
  store: Store,
  options: { readonly limit?: number; readonly offset?: number } = {},
): RunListing[] {
  return store.list(runFormat, options).map((info) => listingOf(store, info));
}

/** Reads a run, whoever owns it. `reference` is an id, the start of one, or `last`. */
export function readRun(store: Store, reference: string): RunReport {
  const journal = findRun(store, reference);
  const listing = listingFor(store, journal.id);
  const history = historyOf(journal.read());
  const { started, settings, end } = history;
  const children = store.descendants(runFormat, journal.id).filter(({ summary }) => !isFinal(summary.status));
  const asking = [history, ...children.map(({ id }) => historyOf(findRun(store, id).read()))];
  const stopped = listing.status === "running" ? "running" : "interrupted";
  return {
    ...listing,
    path: history.path,
    failures: history.failures,
    stages: [...history.stages.values()].map((stage) =>
      stage.status === "running" ? { ...stage, status: stopped } : stage,
    ),
    costByStage: costByStage(history.stages.values()),
    spendByModel: runSpendByModel(store, journal.id),
    durationMs: history.activeMs + (listing.status === "running" ? Date.now() - listing.updatedAt : 0),
    pauses: end?.pauses ?? [],
    failedNode: end?.failedNode,
    failedOutput: end?.failedOutput,
    questions: isFinal(listing.status) ? [] : asking.flatMap(({ openQuestions }) => [...openQuestions.values()]),
    simulate: settings.simulate,
    runDir: settings.runDir,
    worktree: settings.worktree,
    forkedFrom: started.forkedFrom,
    source: started.source,
  };
}

function costByStage(stages: Iterable<StageReport>): Record<string, number> {
  const totals = new Map<string, number>();
  for (const { node, costUsd } of stages) {
    if (costUsd > 0) totals.set(node, (totals.get(node) ?? 0) + costUsd);
  }
  return Object.fromEntries(totals);
}

export function isFinal(status: RunStatus): boolean {
  return status === "success" || status === "fail";
}

export function listingFor(store: Store, runId: string): RunListing {
  const info = store.info(runFormat, runId);
  if (!info) throw new Error(`Run ${runId} has just been deleted.`);
  return listingOf(store, info);
}

function listingOf(store: Store, { id, summary, createdAt, updatedAt }: JournalInfo<RunSummary>): RunListing {
  const { name, goal, cwd } = summary;
  const orphaned = summary.status === "running" && !store.isClaimed(id);
  // An owner that has just let go has also just written its last word.
  const { status, reason } = orphaned ? (store.info(runFormat, id)?.summary ?? summary) : summary;
  const { costUsd, unpricedTokens } = runSpend(store, id);
  const standing = orphaned && status === "running" ? "interrupted" : status;
  return {
    runId: id,
    name,
    goal,
    cwd,
    status: standing,
    reason,
    startedAt: createdAt,
    updatedAt,
    costUsd,
    unpricedTokens,
  };
}
