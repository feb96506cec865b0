import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, relative } from "node:path";
import { deleteSnapshots } from "@attractor/agent/internal";
import type { Journal, Store } from "@attractor/store";
import { findRun } from "../../record/find-run.js";
import { type History, historyOf } from "../../record/history.js";
import { listPaths } from "../../record/list-paths.js";
import { type RunRecord, runFormat } from "../../record/records.js";
import { takenBack } from "../../record/rewinds.js";
import { RunError } from "../../record/run-error.js";
import type { Worktree } from "../../record/settings.js";
import { claimRun } from "../../workspace/claims.js";
import { gitWith, orNothing } from "../../workspace/git.js";
import { placesOf } from "../../workspace/places.js";
import { openStopped, refuseIfSnapshotsFail } from "../../workspace/rewind.js";
import { editsOverwritten, filesSetAside } from "../../workspace/set-aside.js";
import { uncommittedPaths } from "../../workspace/worktree.js";

/**
 * Deletes a run with its sessions, snapshots, copies and worktree, and resolves to its id. Its git branch stays, and so
 * does a run folder that the user chose. Without `force` it refuses while the run holds the only copy of some work.
 */
export async function deleteRun(
  store: Store,
  reference: string,
  { force = false }: { readonly force?: boolean } = {},
): Promise<string> {
  const journal = findRun(store, reference);
  const { id } = journal;
  const parentId = store.info(runFormat, id)?.parentId;
  if (parentId) throw new RunError("not_ready", `${id} is a child of run ${parentId}, and goes only with that one.`);
  const claim = claimRun(store, id);
  try {
    const history = historyOf(journal.read());
    if (!force) await refuseIfOnlyCopy(store, journal, history);
    const { worktree } = history.settings;
    if (worktree) await removeWorktree(worktree, force);
    for (const folder of Object.values(placesOf(store.home, id))) await rm(folder, { recursive: true, force: true });
    await deleteSnapshots(store.home, id);
  } catch (error) {
    refuseIfSnapshotsFail(error);
  } finally {
    claim.release();
  }
  store.delete(id);
  return id;
}

async function refuseIfOnlyCopy(store: Store, journal: Journal<RunRecord>, history: History): Promise<void> {
  const { id } = journal;
  const { cwd, worktree } = history.settings;
  const refuseIfAny = (paths: readonly string[], what: string, way: string): void => {
    if (paths.length === 0) return;
    const message = `Run ${id} holds the only copy of ${what}: ${listPaths(paths)}.`;
    throw new RunError("conflict", `${message} ${way}, or delete it all with --force.`);
  };
  const checkout = worktree ? join(worktree.repository, relative(worktree.directory, cwd)) : cwd;
  const setAside = await filesSetAside(placesOf(store.home, id).runDir, checkout);
  refuseIfAny(setAside, "files that it set aside", "Move out what you want to keep");

  const wasForced = history.rewinds.some(({ files }) => files?.overwritten.length);
  const run = wasForced ? await openStopped(store, journal, history) : undefined;
  const way = `\`attractor ${takenBack(history).undone ? "redo" : "undo"} ${id}\``;
  refuseIfAny(run ? await editsOverwritten(run) : [], "edits that --force replaced", `Bring them back with ${way}`);
}

async function removeWorktree({ directory, repository }: Worktree, force: boolean): Promise<void> {
  const git = gitWith(process.env);
  if (!existsSync(directory) || !(await orNothing(git(directory, "rev-parse", "--verify", "HEAD")))) return;
  const unsaved = force ? [] : await uncommittedPaths(git, directory);
  if (unsaved.length > 0) {
    throw new RunError(
      "conflict",
      `${directory} has uncommitted changes: ${listPaths(unsaved)}. Commit them, or use --force.`,
    );
  }
  await git(repository, "worktree", "remove", "--force", directory);
}
