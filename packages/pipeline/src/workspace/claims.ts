import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isInside } from "@attractor/agent/internal";
import { type Claim, type Store, StoreError } from "@attractor/store";
import { runFormat } from "../record/records.js";
import { RunError } from "../record/run-error.js";
import { realOrResolved } from "./project.js";
import { shortHash } from "./run-folder/files.js";

const RUNS_SEARCHED = 200;

export function claimRun(store: Store, id: string): Claim {
  return claimOr(
    store,
    id,
    () => `Run ${id} is being run by another process. Follow it with \`attractor logs -f ${id}\`.`,
  );
}

/** Two runs in one workspace, or in one inside the other's, would edit, test and snapshot each other's half-done work. */
export function claimWorkspace(store: Store, workspace: string, runId: string): Claim {
  const explain = (busy: string): string => {
    const rival = store
      .list(runFormat, { limit: RUNS_SEARCHED })
      .find(
        ({ id, summary }) =>
          id !== runId && summary.cwd === busy && summary.status === "running" && store.isClaimed(id),
      );
    const who = rival ? `Run ${rival.id}` : "Another run";
    const where = busy === workspace ? "" : `, which ${isInside(busy, workspace) ? "is inside" : "holds"} ${workspace}`;
    return `${who} is working in ${busy}${where}. Wait for it, or give this run a checkout of its own with --worktree.`;
  };
  const lock = claimOr(store, lockOf(workspace), () => explain(workspace));
  const notice = join(noticesOf(store), shortHash(workspace));
  const release = (): void => {
    rmSync(notice, { force: true });
    lock.release();
  };
  try {
    // Each of two runs that start together gives notice before it looks, so at least one sees the other.
    mkdirSync(dirname(notice), { recursive: true, mode: 0o700 });
    writeFileSync(notice, workspace);
    const busy = busyNeighbourOf(store, workspace);
    if (busy !== undefined) throw new RunError("in_use", explain(busy));
  } catch (error) {
    release();
    throw error;
  }
  return { release };
}

/** Whether a run of any process is at work in, inside or around this folder, which is given as a real path. */
export function isWorkspaceInUse(store: Store, workspace: string): boolean {
  return store.isClaimed(lockOf(workspace)) || busyNeighbourOf(store, workspace) !== undefined;
}

/** Whether two workspaces share files. A worktree in Attractor's home is no part of a workspace that holds that home. */
export function workspacesOverlap(store: Pick<Store, "home">, one: string, other: string): boolean {
  const home = realOrResolved(store.home);
  const holds = (outer: string, inner: string): boolean =>
    isInside(inner, outer) && (isInside(outer, home) || !isInside(inner, home));
  return holds(one, other) || holds(other, one);
}

/** A notice outlives a process that is killed. Its lock does not. */
function busyNeighbourOf(store: Store, workspace: string): string | undefined {
  const notices = existsSync(noticesOf(store)) ? readdirSync(noticesOf(store)) : [];
  return notices
    .flatMap((name) => workspaceIn(join(noticesOf(store), name)) ?? [])
    .find(
      (other) => other !== workspace && workspacesOverlap(store, workspace, other) && store.isClaimed(lockOf(other)),
    );
}

/** The folder with a file that names each workspace that has been claimed. */
function noticesOf({ home }: Store): string {
  return join(home, "workspaces");
}

function workspaceIn(notice: string): string | undefined {
  try {
    return readFileSync(notice, "utf8") || undefined;
  } catch {
    // Its run has just ended.
    return undefined;
  }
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
