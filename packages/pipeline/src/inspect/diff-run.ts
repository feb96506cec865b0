import { Snapshots } from "@attractor/agent";
import type { Store } from "@attractor/store";
import { findRun, rootOf } from "../journal/find-run.js";
import { attemptOf, visitsOf } from "../journal/fork-point.js";
import { type History, historyOf } from "../journal/history.js";
import type { Changes } from "../journal/records.js";
import { RunError } from "../journal/run-error.js";
import { placesOf } from "../workspace/places.js";

/** What a run or a stage changed. */
export interface RunDiff {
  readonly paths: readonly string[];
  /** A unified diff. */
  readonly diff: string;
}

/**
 * What a run changed in its workspace; or what one stage did, in all its visits, or with `node@2` in its second. A
 * number is the serial of one attempt.
 */
export async function diffRun(store: Store, reference: string, stage?: string | number): Promise<RunDiff> {
  const journal = findRun(store, reference);
  const history = historyOf(journal.read());
  const { snapshots: whole, settings } = history;
  if (!settings.snapshots)
    throw new RunError("not_found", `Run ${journal.id} was told to keep no history of its workspace.`);
  const changes = stage === undefined ? (whole ? [whole] : []) : changesOf(history, stage);
  if (changes.length === 0) return { paths: [], diff: "" };

  const folder = placesOf(store.home, rootOf(journal.id)).snapshots;
  const snapshots = await Snapshots.open({ folder, workspace: store.home });
  const paths = new Set<string>();
  let diff = "";
  for (const { before, after } of changes) {
    for (const path of await snapshots.changedPaths(before, after)) paths.add(path);
    diff += await snapshots.diff(before, after);
  }
  return { paths: [...paths], diff };
}

function changesOf(history: History, reference: string | number): Changes[] {
  if (typeof reference === "number") return [attemptOf(history, reference).changes ?? []].flat();
  const visits = new Set(visitsOf(history, reference).map(visitKey));
  return [...history.stages.values()].flatMap((stage) => (visits.has(visitKey(stage)) && stage.changes) || []);
}

function visitKey({ cursor, node, visit }: { cursor: string; node: string; visit: number }): string {
  return JSON.stringify([cursor, node, visit]);
}
