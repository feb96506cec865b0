import { Snapshots } from "@attractor/agent";
import { snapshotStoreOf } from "@attractor/agent/internal";
import type { Store } from "@attractor/store";
import { attemptOf, findRun, visitsOf } from "../../record/find-run.js";
import { type History, historyOf } from "../../record/history.js";
import { type Changes, runFormat } from "../../record/records.js";
import { RunError } from "../../record/run-error.js";
import type { StageReport } from "../../record/run-fold.js";

/** What a run or a stage changed. */
export interface RunDiff {
  readonly paths: readonly string[];
  /** A unified diff. */
  readonly diff: string;
}

/**
 * What a run changed in its workspace; or what one stage did, in all its visits, or with `node@2` in its second. A
 * number is the serial of one attempt. A name that the run has not visited is looked for in its child runs.
 */
export async function diffRun(store: Store, reference: string, stage?: string | number): Promise<RunDiff> {
  const journal = findRun(store, reference);
  const history = historyOf(journal.read());
  if (!history.settings.snapshots)
    throw new RunError("not_found", `Run ${journal.id} was told to keep no history of its workspace.`);
  const children = childHistories(store, journal.id);
  const changes = stage === undefined ? allChanges(history, children) : changesOf(history, children, stage);
  const folder = snapshotStoreOf(store.home, store.rootOf(journal.id));
  if (folder !== undefined) return diffOf(changes, folder);
  if (changes.length === 0) return { paths: [], diff: "" };
  throw new RunError("not_found", `The snapshots of run ${journal.id} are gone from ${store.home}.`);
}

export function childHistories(store: Store, runId: string): History[] {
  return store.descendants(runFormat, runId).map(({ id }) => historyOf(findRun(store, id).read()));
}

/** Changes as one diff. `folder` is the store that has their snapshots. */
export async function diffOf(changes: readonly Changes[], folder: string): Promise<RunDiff> {
  if (changes.length === 0) return { paths: [], diff: "" };
  const snapshots = await Snapshots.open({ folder, workspace: folder });
  const paths = new Set<string>();
  let diff = "";
  for (const { before, after } of changes) {
    for (const path of await snapshots.changedPaths(before, after)) paths.add(path);
    diff += await snapshots.diff(before, after);
  }
  return { paths: [...paths], diff };
}

/** A child that is still at work in the same folder has seen it more lately than its parent. */
function allChanges({ snapshots, settings, stages }: History, children: readonly History[]): Changes[] {
  if (!snapshots) return [];
  const atWork = [...stages.values()].at(-1)?.status === "running";
  const child = atWork ? children.findLast((each) => !each.end && each.settings.cwd === settings.cwd) : undefined;
  return [{ ...snapshots, after: child?.snapshots?.after ?? snapshots.after }];
}

/** What the attempts that `reference` names have changed. */
export function changesOf(history: History, children: readonly History[], reference: string | number): Changes[] {
  if (typeof reference === "number") return [attemptOf(history, reference).changes ?? []].flat();
  const hasIt = ({ path }: History): boolean =>
    [reference, reference.replace(/@\d+$/, "")].some((id) => path.includes(id));
  if (hasIt(history) || children.length === 0) return changesIn([...history.stages.values()], reference, history.path);
  const attempts = children.flatMap(({ stages }, index) =>
    Array.from(stages.values(), (stage) => ({ ...stage, cursor: `${index} ${stage.cursor}` })),
  );
  return changesIn(
    attempts,
    reference,
    [history, ...children].flatMap(({ path }) => path),
  );
}

function changesIn(attempts: readonly StageReport[], reference: string, path: readonly string[]): Changes[] {
  const visits = new Set(visitsOf({ stages: attempts, path }, reference).map(visitKey));
  return attempts.flatMap((stage) => (visits.has(visitKey(stage)) && stage.changes) || []);
}

function visitKey({ cursor, node, visit }: { cursor: string; node: string; visit: number }): string {
  return JSON.stringify([cursor, node, visit]);
}
