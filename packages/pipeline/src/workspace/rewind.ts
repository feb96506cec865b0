import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { Snapshots } from "@attractor/agent";
import type { ForkPoint } from "../record/fork-point.js";
import { RunError } from "../record/run-error.js";
import type { RunSettings } from "../record/settings.js";
import { listPaths } from "../stages/text/list-paths.js";
import { copyTree } from "./copy-tree.js";
import { placesOf } from "./places.js";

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
  const from = placesOf(home, original.id).snapshots;
  if (!existsSync(from)) throw new RunError("not_ready", `The snapshots of run ${original.id} are gone from ${from}.`);

  const { cwd } = original.settings;
  const exclude = [home, original.settings.runDir, fork.settings.runDir];
  const snapshots = await Snapshots.open({ folder: from, workspace: cwd, exclude });
  const warnings = fork.settings.cwd === cwd ? await undoStages(snapshots, wanted.id, timeline.slice(1)) : [];
  if (fork.settings.cwd !== cwd && !fork.settings.worktree) await snapshots.at(fork.settings.cwd).restore(wanted.id);

  const to = placesOf(home, fork.id).snapshots;
  mkdirSync(dirname(to), { recursive: true });
  await copyTree(".", { from, to, skip: new Set() });
  const ignored = existsSync(cwd) ? await snapshots.ignoredPaths() : [];
  if (ignored.length > 0)
    warnings.push(`Files that git ignores have no history, so they were not restored: ${listPaths(ignored)}.`);
  return warnings;
}

/** Takes back what the later stages did, and nothing that anybody else did between them or after them. */
async function undoStages(snapshots: Snapshots, wanted: string, later: ForkPoint["timeline"]): Promise<string[]> {
  const [byStages, byOthers] = [new Set<string>(), new Set<string>()];
  let latest = wanted;
  for (const { id, outside } of later) {
    for (const path of await snapshots.changedPaths(latest, id)) (outside ? byOthers : byStages).add(path);
    latest = id;
  }
  const since = await snapshots.changedPaths(latest, await snapshots.take());
  const shared = [...byOthers].filter((path) => byStages.has(path));
  const { conflicts } =
    shared.length > 0 ? { conflicts: shared } : await snapshots.restore(wanted, { from: latest, paths: [...byStages] });
  if (conflicts.length > 0) {
    const message = `The fork would overwrite edits that no stage made, in ${listPaths(conflicts)}.`;
    throw new RunError("conflict", `${message} Nothing was touched. Fork into an empty folder with --cwd.`);
  }
  const kept = [...new Set([...byOthers, ...since])].filter((path) => !byStages.has(path));
  const warning = `These were changed by no stage, or by one that was killed, and were left as they are: ${listPaths(kept)}.`;
  return kept.length === 0 ? [] : [warning];
}
