// Gives a fork the files that its original had just before a stage.
import { shareSnapshots } from "@attractor/agent/internal";
import type { ForkPoint } from "../record/fork-point.js";
import { listPaths } from "../record/list-paths.js";
import type { Rewind } from "../record/records.js";
import { RunError } from "../record/run-error.js";
import type { RunSettings } from "../record/settings.js";
import { describeMissing, missingWork } from "./missing-work.js";
import { keptPathsIn, rewind, type StoppedRun, workOf } from "./rewind.js";

export interface NewFork {
  readonly id: string;
  readonly settings: RunSettings;
  readonly force: boolean;
}

export interface ForkFiles {
  /** For the fork's journal, if it took anything back. */
  readonly rewind?: Rewind;
  readonly warnings: readonly string[];
}

type Point = Pick<ForkPoint, "serial"> & { readonly snapshot: string };

const ELSEWHERE = "fork into an empty folder with --cwd";
const NOT_HELD = "Snapshots do not hold these, so they were not restored";

/** Fills or rewinds the fork's workspace, and lets the fork hold the original's snapshots. */
export async function restoreForkFiles(original: StoppedRun, fork: NewFork, point: Point): Promise<ForkFiles> {
  const { cwd, worktree } = fork.settings;
  const files =
    cwd === original.history.settings.cwd
      ? await rewindInPlace(original, fork, point)
      : await fill(original, cwd, point.snapshot, worktree && (await uncommittedWork(original, point)));
  shareSnapshots(original.store.home, original.journal.id, fork.id);
  return files;
}

/** Takes back what the later stages did, and nothing that anybody else did meanwhile or afterwards. */
async function rewindInPlace(original: StoppedRun, { id, force }: NewFork, point: Point): Promise<ForkFiles> {
  const { snapshots } = original;
  const { certain, all, doubted } = await workOf(original, point.serial);
  const later = new Set(await keptPathsIn(snapshots, all));
  const missing = (await missingWork(original))?.paths ?? [];
  const needed = missing.filter((path) => !later.has(path));
  if (needed.length > 0) throw new RunError("conflict", `${describeMissing(original, needed)}, or ${ELSEWHERE}.`);

  const work = force ? { intervals: all, doubted } : { intervals: certain };
  const result = await rewind(original, { ...work, action: "fork", by: id, force });
  if ("conflicts" in result) {
    const { conflicts } = result;
    const problem = conflicts.some((path) => missing.includes(path))
      ? `${describeMissing(original, conflicts)}, or`
      : `The fork would overwrite edits that no stage made, in ${listPaths(conflicts)}. Nothing was touched. You can`;
    throw new RunError("conflict", `${problem} ${ELSEWHERE}, or save and replace those files with --force.`);
  }
  const { files, interval, skipped } = result;
  const unsure = new Set(force ? [] : doubted);
  const kept = (await snapshots.changedPaths(point.snapshot, interval.after)).filter((path) => !unsure.has(path));
  return {
    rewind:
      files.restored.length + files.deleted.length > 0
        ? { type: "rewound", action: "fork", interval, files }
        : undefined,
    warnings: [
      ...warningOf("No stage of the original changed these, so they were left as they are", kept),
      ...warningOf("A killed call or a person changed these, so only --force would take them back", [...unsure]),
      ...warningOf(NOT_HELD, skipped),
    ],
  };
}

/** What the earlier stages did that no commit holds: ignored files, and repositories inside the workspace. */
async function uncommittedWork(original: StoppedRun, { serial }: Point): Promise<string[]> {
  const [{ all }, later] = [await workOf(original), await workOf(original, serial)];
  const earlier = all.slice(0, all.length - later.all.length);
  const changes = await Promise.all(earlier.map(({ before, after }) => original.snapshots.changes(before, after)));
  const paths = changes.flat().flatMap(({ path, category }) => {
    if (category === "ignored") return path;
    return category === "repository" ? (/^(?!\.\.\/).+?(?=\/\.git(\/|$))/s.exec(path)?.[0] ?? []) : [];
  });
  return [...new Set(paths)];
}

async function fill({ snapshots }: StoppedRun, cwd: string, snapshot: string, paths?: string[]): Promise<ForkFiles> {
  if (paths?.length === 0) return { warnings: [] };
  const { skipped, conflicts } = await snapshots.at(cwd).restore(snapshot, { paths });
  if (conflicts.length > 0)
    throw new RunError("conflict", `The fork's files cannot be put in ${cwd}: ${listPaths(conflicts)}.`);
  return { warnings: warningOf(NOT_HELD, skipped) };
}

function warningOf(what: string, paths: readonly string[]): string[] {
  return paths.length === 0 ? [] : [`${what}: ${listPaths(paths)}.`];
}
