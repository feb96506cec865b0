import { join } from "node:path";

/** Where under Attractor's home a run keeps things. Its child runs keep theirs in the same folders. */
export function placesOf(home: string, runId: string): Record<"runDir" | "branches" | "worktree", string> {
  return {
    runDir: join(home, "runs", runId),
    branches: join(home, "branches", runId),
    worktree: join(home, "worktrees", runId),
  };
}
