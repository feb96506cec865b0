// Finds out whether the files that a stopped run changed are still as it needs them to go on.
import type { Interval } from "@attractor/agent";
import { workspaceIntervals } from "../record/intervals.js";
import { listPaths } from "../record/list-paths.js";
import { runFormat } from "../record/records.js";
import { keptPathsIn, type StoppedRun } from "./rewind.js";

/** Work of a run that has been taken out of its workspace. Reverting `intervals` in `paths` puts it back. */
export interface MissingWork {
  readonly paths: readonly string[];
  readonly intervals: readonly Interval[];
}

export async function missingWork(run: StoppedRun): Promise<MissingWork | undefined> {
  const intervals = workspaceIntervals(run.history);
  const work = intervals.flatMap(({ before, after }) => (after === undefined ? [] : { before, after }));
  const leftAt = run.history.snapshots?.after;
  if (work.length === 0 || leftAt === undefined) return undefined;
  const now = await run.snapshots.take();
  if (now === leftAt) return undefined;
  // What is gone after a kill, the killed call may have removed.
  const wasKilled = work.length < intervals.length;
  return (await rewoundWork(run, work, leftAt, now)) ?? (wasKilled ? undefined : discardedWork(run, work, leftAt, now));
}

/** Says which files are gone, and which command brings them back. */
export function describeMissing({ store, journal, history }: StoppedRun, paths: readonly string[]): string {
  const latestActions = new Map(history.rewindsSinceWork.map(({ by, action }) => [by, action]));
  const forks = history.rewindsSinceWork.flatMap(({ by, action }) => (action === "fork" && by) || []);
  const fork = forks.findLast((id) => latestActions.get(id) !== "undo" && store.info(runFormat, id));
  const [how, command] =
    fork === undefined || latestActions.get(undefined) === "undo"
      ? ["", `redo ${journal.id}`]
      : [` by the fork ${fork}`, `undo ${fork}`];
  return `The work of run ${journal.id} was taken back${how}, in ${listPaths(paths)}. Put it back with \`attractor ${command}\``;
}

/** What a fork, an undo or a redo took away and none brought back, whatever has been written there since. */
async function rewoundWork(
  { history, snapshots }: StoppedRun,
  work: readonly Interval[],
  leftAt: string,
  now: string,
): Promise<MissingWork | undefined> {
  const intervals = history.rewindsSinceWork.map(({ interval }) => interval);
  if (intervals.length === 0) return undefined;
  const differing = async (before: string, after: string): Promise<Set<string>> =>
    new Set(await keptPathsIn(snapshots, [{ before, after }]));
  const own = new Set(await keptPathsIn(snapshots, work));
  /** Each path that is gone, with the last snapshot in which it stood. */
  const gone = new Map<string, string>();
  const dropReturned = async (snapshot: string): Promise<void> => {
    for (const stood of new Set([leftAt, ...gone.values()])) {
      const different = await differing(stood, snapshot);
      for (const [path, last] of gone) if ([last, leftAt].includes(stood) && !different.has(path)) gone.delete(path);
    }
  };
  for (const { before, after } of intervals) {
    for (const path of await differing(before, after)) if (own.has(path) && !gone.has(path)) gone.set(path, before);
    await dropReturned(after);
  }
  await dropReturned(now);
  return gone.size > 0 ? { paths: [...gone.keys()].sort(), intervals } : undefined;
}

/**
 * What `git stash`, `git reset --hard` and their like leave: all of the run's changes gone, or all those to files that
 * were there before it. Less than that is a person's choice among them.
 */
async function discardedWork(
  { snapshots }: StoppedRun,
  work: readonly Interval[],
  leftAt: string,
  now: string,
): Promise<MissingWork | undefined> {
  const start = work[0]?.before ?? leftAt;
  const touched = new Set(await keptPathsIn(snapshots, work));
  const own = (await snapshots.changes(start, leftAt)).filter(
    ({ path, category }) => category === "source" && touched.has(path) && !path.endsWith("/"),
  );
  const stillChanged = new Set(await snapshots.changedPaths(start, now));
  const isGone = ({ path }: { path: string }): boolean => !stillChanged.has(path);
  const edits = own.filter(({ kind }) => kind !== "added");
  const paths = own.filter(isGone).map(({ path }) => path);
  const isWholesale = paths.length > 0 && (edits.length > 0 ? edits : own).every(isGone);
  return isWholesale ? { paths, intervals: [{ before: leftAt, after: now }] } : undefined;
}
