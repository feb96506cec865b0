// Takes changes back in the workspace of a run that stands still, and tells each run whose work that touches.
import { type Interval, SnapshotError, Snapshots } from "@attractor/agent";
import { snapshotStoreOf } from "@attractor/agent/internal";
import type { Journal, Store } from "@attractor/store";
import { type History, historyOf } from "../record/history.js";
import { workspaceIntervals } from "../record/intervals.js";
import { isFinal, type Rewind, type RewoundFiles, type RunRecord, runFormat } from "../record/records.js";
import { RunError } from "../record/run-error.js";
import { claimRun } from "./claims.js";

/** A run that the caller has claimed, with the snapshots of its workspace. */
export interface StoppedRun {
  readonly store: Store;
  readonly journal: Journal<RunRecord>;
  readonly history: History;
  readonly snapshots: Snapshots;
}

export interface RewindRequest {
  readonly action: Rewind["action"];
  /** The fork that is making way for itself. By default the run acts on its own account. */
  readonly by?: string;
  /** What to take back, oldest first, and in which files if not in all. */
  readonly intervals: readonly Interval[];
  readonly paths?: readonly string[];
  /** Changed within the intervals, but perhaps by a person. They count as conflicts. */
  readonly doubted?: readonly string[];
  readonly force?: boolean;
}

export interface Rewound {
  readonly files: RewoundFiles;
  /** Left as they are, since no snapshot has their content. */
  readonly skipped: readonly string[];
  readonly interval: Interval;
}

/** The run's snapshots, if it has any. `exclude` is left out of them besides its run folder. */
export async function openStopped(
  store: Store,
  journal: Journal<RunRecord>,
  history: History,
  exclude: readonly string[] = [],
): Promise<StoppedRun | undefined> {
  const { cwd: workspace, runDir, simulate } = history.settings;
  const { home } = store;
  if (simulate || !snapshotStoreOf(home, journal.id)) return undefined;
  const snapshots = await Snapshots.open({ home, owner: journal.id, workspace, exclude: [runDir, ...exclude] });
  return { store, journal, history, snapshots };
}

/** What the attempts from `serial` on changed. What changed around a killed call may be a person's, and is `doubted`. */
export async function workOf(
  { history, snapshots }: StoppedRun,
  serial = 0,
): Promise<{ certain: Interval[]; all: Interval[]; doubted: string[] }> {
  const certain: Interval[] = [];
  const all: Interval[] = [];
  const doubted = new Set<string>();
  for (const { before, after, inDoubt } of workspaceIntervals(history, serial)) {
    if (after !== undefined && !inDoubt) {
      certain.push({ before, after });
      all.push({ before, after });
      continue;
    }
    const now = await snapshots.take();
    const interval = { before, after: after ?? history.rewindsSinceWork[0]?.interval.before ?? now };
    const stillChanged = new Set(await keptPathsIn(snapshots, [{ before, after: now }]));
    for (const path of await keptPathsIn(snapshots, [interval])) if (stillChanged.has(path)) doubted.add(path);
    all.push(interval);
  }
  return { certain, all, doubted: [...doubted] };
}

/** The paths that some intervals changed, of those whose content snapshots keep. */
export async function keptPathsIn(snapshots: Snapshots, intervals: readonly Interval[]): Promise<string[]> {
  const changes = await Promise.all(intervals.map(({ before, after }) => snapshots.changes(before, after)));
  const kept = changes.flat().filter(({ category }) => category !== "generated" && category !== "litter");
  return [...new Set(kept.map(({ path }) => path))];
}

/** Reverts intervals and journals that. On conflicts it touches nothing, unless it is forced. */
export async function rewind(
  run: StoppedRun,
  { action, by, intervals, paths, doubted = [], force = false }: RewindRequest,
): Promise<Rewound | { readonly conflicts: readonly string[] }> {
  const { snapshots, journal } = run;
  if (doubted.length > 0 && !force) return { conflicts: doubted };
  const others = await runsAffected(run, paths ?? (await keptPathsIn(snapshots, intervals)));
  const careful = await snapshots.revert(intervals, { paths });
  if (careful.conflicts.length > 0 && !force) return careful;
  const result = careful.conflicts.length > 0 ? await snapshots.revert(intervals, { paths, force }) : careful;
  if (result.conflicts.length > 0) return result;

  const { restored, deleted, skipped, interval } = result;
  const changed = new Set([...restored, ...deleted]);
  const overwritten = [...new Set([...careful.conflicts, ...doubted.filter((path) => changed.has(path))])];
  const files = { restored, deleted, overwritten };
  if (changed.size > 0) {
    journal.append({ type: "rewound", action, interval, ...(by === undefined ? { files } : { by }) }, { sync: true });
    for (const other of others) await tell(other, action, by ?? journal.id);
  }
  return { files, skipped, interval };
}

/** For `catch`: a snapshot that fails is a refusal, in its own words. */
export function refuseIfSnapshotsFail(cause: unknown): never {
  throw cause instanceof SnapshotError ? new RunError("not_ready", cause.message, { cause }) : cause;
}

/** Another run has a store or an owner of its own, so it takes its own snapshots around the rewind. */
interface AffectedRun extends StoppedRun {
  readonly before: string;
}

/** The other runs with work in these paths that may yet go on: those that can be resumed, and this one's originals. */
async function runsAffected(run: StoppedRun, paths: readonly string[]): Promise<AffectedRun[]> {
  const { store } = run;
  const neighbours = store.list(runFormat, { having: { cwd: run.history.settings.cwd } });
  const originals = originalsOf(store, run.history);
  const touched = new Set(paths);
  const affected: AffectedRun[] = [];
  for (const { id, summary } of neighbours) {
    if (id === run.journal.id || (isFinal(summary.status) && !originals.has(id))) continue;
    const journal = store.journal(runFormat, id);
    const other = journal && (await openStopped(store, journal, historyOf(journal.read())));
    if (!other) continue;
    const work = await keptPathsIn(other.snapshots, (await workOf(other)).all);
    if (work.some((path) => touched.has(path))) affected.push({ ...other, before: await other.snapshots.take() });
  }
  return affected;
}

function originalsOf(store: Store, { started }: History): Set<string> {
  const ids = new Set<string>();
  for (let id = started.forkedFrom?.runId; id !== undefined; ) {
    ids.add(id);
    const [first] = store.journal(runFormat, id)?.read() ?? [];
    id = first?.record.type === "run_started" ? first.record.forkedFrom?.runId : undefined;
  }
  return ids;
}

async function tell(
  { store, journal, snapshots, before }: AffectedRun,
  action: Rewind["action"],
  by: string,
): Promise<void> {
  // One that is being resumed or deleted this moment cannot get the workspace, which the caller holds.
  if (store.isClaimed(journal.id)) return;
  const claim = claimRun(store, journal.id);
  try {
    journal.append(
      { type: "rewound", action, by, interval: { before, after: await snapshots.take() } },
      { sync: true },
    );
  } finally {
    claim.release();
  }
}
