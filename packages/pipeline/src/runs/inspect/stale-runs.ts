import type { Store } from "@attractor/store";
import { listRuns, type RunListing, type RunStatus } from "./list-runs.js";

const WAITING: readonly RunStatus[] = ["paused", "interrupted", "queued"];

/** The runs in which nothing has happened since a time. Those that wait to be resumed are kept, unless `force`. */
export function runsStillSince(
  store: Store,
  time: number,
  { force = false } = {},
): { stale: RunListing[]; kept: RunListing[] } {
  const old = listRuns(store).filter(({ status, updatedAt }) => status !== "running" && updatedAt <= time);
  const isKept = ({ status }: RunListing): boolean => !force && WAITING.includes(status);
  return { stale: old.filter((run) => !isKept(run)), kept: old.filter(isKept) };
}
