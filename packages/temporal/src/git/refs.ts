// Where a run keeps things in the remote. specs/temporal-format.md describes them.

/** The checkpoints of the run itself: its start, and each time that it stops. */
export const RUN_CURSOR = "run";

export const branchOf = (runId: string): string => `attractor/${runId}`;
export const refsOf = (runId: string): string => `refs/attractor/${runId}/`;
export const checkpointRef = (runId: string, cursor: string): string => `${refsOf(runId)}checkpoints/${cursor}`;
export const payloadRef = (runId: string, commit: string): string => `${refsOf(runId)}payloads/${commit}`;
/** In a worker's own copy only: the checkpoint that it could not push. */
export const unsentRef = (runId: string, cursor: string): string => `refs/unsent/${runId}/${cursor}`;

/** The workspace of an isolated branch, or else the run's own. */
export function workspaceRef(runId: string, isolated?: string): string {
  return isolated ? `${refsOf(runId)}workspaces/${isolated}` : `refs/heads/${branchOf(runId)}`;
}

/** The files of that workspace that git ignores. */
export function ignoredRef(runId: string, isolated = "main"): string {
  return `${refsOf(runId)}ignored/${isolated}`;
}
