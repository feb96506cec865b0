import { type Interval, Snapshots } from "@attractor/agent";
import { shareSnapshots, snapshotStoreOf } from "@attractor/agent/internal";
import type { ForkPoint } from "../record/fork-point.js";
import { listPaths } from "../record/list-paths.js";
import { RunError } from "../record/run-error.js";
import type { RunSettings } from "../record/settings.js";

interface RunPlace {
  readonly id: string;
  readonly settings: RunSettings;
}

/** Gives a fork the files and the history that the original run had at a point, and resolves to warnings. */
export async function rewind(
  home: string,
  original: RunPlace,
  fork: RunPlace,
  { timeline }: ForkPoint,
): Promise<string[]> {
  const [wanted] = timeline;
  if (!wanted) return ["The original run has no snapshots of its workspace, so no file was restored."];
  if (!snapshotStoreOf(home, original.id))
    throw new RunError("not_ready", `The snapshots of run ${original.id} are gone from ${home}.`);

  const { cwd } = original.settings;
  const exclude = [original.settings.runDir, fork.settings.runDir];
  const snapshots = await Snapshots.open({ home, owner: original.id, workspace: cwd, exclude });
  const warnings = fork.settings.cwd === cwd ? await undoStages(snapshots, wanted.id, timeline.slice(1)) : [];
  if (fork.settings.cwd !== cwd && !fork.settings.worktree)
    warnings.push(...notRestored((await snapshots.at(fork.settings.cwd).restore(wanted.id)).skipped));
  shareSnapshots(home, original.id, fork.id);
  return warnings;
}

/** Takes back what the later stages did, and nothing that anybody else did between them or after them. */
async function undoStages(snapshots: Snapshots, wanted: string, later: ForkPoint["timeline"]): Promise<string[]> {
  const byStages: Interval[] = [];
  const byOthers: string[] = [];
  let latest = wanted;
  for (const { id, outside } of [...later, { id: await snapshots.take(), outside: true }]) {
    if (outside) byOthers.push(...(await snapshots.changedPaths(latest, id)));
    else byStages.push({ before: latest, after: id });
    latest = id;
  }
  const { conflicts, restored, deleted, skipped } = await snapshots.revert(byStages);
  if (conflicts.length > 0) {
    const message = `The fork would overwrite edits that no stage made, in ${listPaths(conflicts)}.`;
    throw new RunError("conflict", `${message} Nothing was touched. Fork into an empty folder with --cwd.`);
  }
  const undone = new Set([...restored, ...deleted]);
  const kept = [...new Set(byOthers)].filter((path) => !undone.has(path));
  const warning = `These were changed by no stage, or by one that was killed, and were left as they are: ${listPaths(kept)}.`;
  return [...(kept.length === 0 ? [] : [warning]), ...notRestored(skipped)];
}

function notRestored(paths: readonly string[]): string[] {
  return paths.length === 0 ? [] : [`Snapshots do not hold these, so they were not restored: ${listPaths(paths)}.`];
}
