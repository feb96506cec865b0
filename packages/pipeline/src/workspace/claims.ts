import { type Claim, type Store, StoreError } from "@attractor/store";
import { runFormat } from "../record/records.js";
import { RunError } from "../record/run-error.js";
import { shortHash } from "./run-folder/files.js";

const RUNS_SEARCHED = 200;

export function claimRun(store: Store, id: string): Claim {
  return claimOr(
    store,
    id,
    () => `Run ${id} is being run by another process. Follow it with \`attractor logs -f ${id}\`.`,
  );
}

/** Two runs in one workspace would edit, test and snapshot each other's half-done work. */
export function claimWorkspace(store: Store, workspace: string, runId: string): Claim {
  return claimOr(store, lockOf(workspace), () => {
    const rival = store
      .list(runFormat, { limit: RUNS_SEARCHED })
      .find(
        ({ id, summary }) =>
          id !== runId && summary.cwd === workspace && summary.status === "running" && store.isClaimed(id),
      );
    const who = rival ? `Run ${rival.id}` : "Another run";
    return `${who} is working in ${workspace}. Wait for it, or give this run a checkout of its own with --worktree.`;
  });
}

/** Whether a run of any process is at work in this folder, which is given as a real path. */
export function isWorkspaceInUse(store: Store, workspace: string): boolean {
  return store.isClaimed(lockOf(workspace));
}

function lockOf(workspace: string): string {
  return `workspace-${shortHash(workspace)}`;
}

function claimOr(store: Store, name: string, explain: () => string): Claim {
  try {
    return store.claim(name);
  } catch (cause) {
    if (cause instanceof StoreError && cause.code === "owned") throw new RunError("in_use", explain(), { cause });
    throw cause;
  }
}
