import type { JournalInfo, Store } from "@attractor/store";
import { type EndStatus, type RunSummary, runFormat } from "../../record/records.js";
import { RunError } from "../../record/run-error.js";
import { runSpend } from "../../record/run-spend.js";

/** Where a run stands. One that is `interrupted` lost its process without a word, and can be resumed. */
export type RunStatus = EndStatus | "queued" | "running" | "interrupted";

/** A run, as a list shows it. Times are in milliseconds since the epoch. */
export interface RunListing {
  readonly runId: string;
  readonly name: string;
  readonly goal: string;
  readonly cwd: string;
  readonly simulate: boolean;
  readonly status: RunStatus;
  readonly reason?: string;
  /** The service that last started, resumed or queued it, if a service did. */
  readonly owner?: string;
  readonly startedAt: number;
  readonly updatedAt: number;
  readonly costUsd: number;
  readonly unpricedTokens: number;
}

/** Which runs to list. */
export interface ListRunsOptions {
  readonly status?: RunStatus;
  readonly owner?: string;
  readonly limit?: number;
  readonly offset?: number;
}

/** Runs, newest first. */
export function listRuns(store: Store, { status, owner, limit, offset = 0 }: ListRunsOptions = {}): RunListing[] {
  const having = { ...(owner !== undefined && { owner }), ...(status && { status }) };
  if (status !== "running" && status !== "interrupted") {
    return store.list(runFormat, { having, limit, offset }).map((info) => listingOf(store, info));
  }
  // Only their claims tell these two apart.
  return store
    .list(runFormat, { having: { ...having, status: "running" } })
    .filter(({ id }) => store.isClaimed(id) === (status === "running"))
    .slice(offset, limit === undefined ? undefined : offset + limit)
    .map((info) => listingOf(store, info));
}

export function listingFor(store: Store, runId: string): RunListing {
  const info = store.info(runFormat, runId);
  if (!info) throw new RunError("not_found", `Run ${runId} has just been deleted.`);
  return listingOf(store, info);
}

function listingOf(store: Store, { id, summary, createdAt, updatedAt }: JournalInfo<RunSummary>): RunListing {
  const { name, goal, cwd, simulate = false, owner } = summary;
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
    simulate,
    status: standing,
    reason,
    owner,
    startedAt: createdAt,
    updatedAt,
    costUsd,
    unpricedTokens,
  };
}
