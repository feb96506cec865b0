import type { Pause, RunResult, RunStatus } from "@attractor/pipeline";
import { shellWord } from "../text/figures.js";

type Standing = Pick<
  RunResult,
  "runId" | "costUsd" | "durationMs" | "path" | "pauses" | "failedNode" | "worktree" | "remote" | "changedFiles"
> & {
  readonly status: RunStatus;
};

/** The words by which a command finds a run. */
export function runReference({ runId, remote }: Pick<RunResult, "runId" | "remote">): string {
  return remote ? `${runId} --temporal ${shellWord(remote.address)}` : runId;
}

/** The commands that a user is likely to want next, each with its purpose. */
export function nextSteps(run: Standing): [purpose: string, command: string][] {
  const { status, failedNode, worktree, remote } = run;
  const runId = runReference(run);
  switch (status) {
    case "queued":
    case "running":
      return [["Follow it", `attractor logs -f ${runId}`]];
    case "success": {
      if (remote) return [["Take the work", `git pull ${shellWord(remote.url)} ${remote.branch}`]];
      if (run.changedFiles?.length === 0) return [];
      const changes: [string, string] = ["See what changed", `attractor diff ${runId}`];
      return worktree ? [changes, ["Take the work", `git merge ${worktree.branch}`]] : [changes];
    }
    case "fail": {
      const decisions: [string, string] = ["See each decision", `attractor status ${runId}`];
      const fork = `attractor fork ${runId} --from ${shellWord(failedNode ?? "STAGE")}`;
      return remote ? [decisions] : [decisions, ["Try again from there", fork]];
    }
    case "paused":
    case "cancelled":
    case "interrupted": {
      const flags = new Set((run.pauses ?? []).map((pause) => flagFor(pause, run)));
      const goOn: [string, string] = ["Go on", ["attractor resume", runId, ...flags].filter(Boolean).join(" ")];
      const asks = run.pauses?.some(({ cause }) => cause === "question");
      return asks ? [["See what it asks about", `attractor status ${runId}`], goOn] : [goOn];
    }
  }
}

/** A flag that gets past a pause. A limit is suggested at twice what has been used. */
function flagFor({ cause, node = "NODE", used = 0 }: Pause, { costUsd, durationMs }: Standing): string {
  switch (cause) {
    case "max_cost":
      return `--max-cost ${Math.max(1, Math.ceil(costUsd * 2))}`;
    case "max_visits":
      return `--max-visits ${Math.max(1, used * 2)}`;
    case "max_tokens_total":
      return `--max-tokens-total ${Math.max(1000, used * 2)}`;
    case "max_duration":
      return `--max-duration ${Math.max(1, Math.ceil((durationMs * 2) / 60_000))}m`;
    case "question":
      return `--answer ${shellWord(`${node}=CHOICE`)}`;
    case "approval":
      return "--permissions full";
    case "provider":
    case "storage":
      return "";
  }
}
