import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { deleteSnapshots } from "@attractor/agent/internal";
import type { Store } from "@attractor/store";
import { findRun } from "../../record/find-run.js";
import { historyOf } from "../../record/history.js";
import { listPaths } from "../../record/list-paths.js";
import { runFormat } from "../../record/records.js";
import { RunError } from "../../record/run-error.js";
import type { Worktree } from "../../record/settings.js";
import { claimRun } from "../../workspace/claims.js";
import { gitWith, orNothing } from "../../workspace/git.js";
import { placesOf } from "../../workspace/places.js";
import { uncommittedPaths } from "../../workspace/worktree.js";

/**
 * Deletes a run with its sessions, snapshots, copies and worktree, and resolves to its id. Its git branch stays, and so
 * does a run folder that the user chose.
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
    const { worktree } = historyOf(journal.read()).settings;
    if (worktree) await removeWorktree(worktree, force);
    for (const folder of Object.values(placesOf(store.home, id))) await rm(folder, { recursive: true, force: true });
    await deleteSnapshots(store.home, id);
  } finally {
    claim.release();
  }
  store.delete(id);
  return id;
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
