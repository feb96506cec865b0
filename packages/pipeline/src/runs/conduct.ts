import { failureExcerpt, messageOf } from "@attractor/agent/internal";
import { simulator } from "../analysis/simulation/simulator.js";
import { failure } from "../engine/outcome.js";
import { own } from "../language/graph/graph.js";
import { PLAN_TYPE, WORK_TYPE } from "../language/graph/node-kinds.js";
import { type RunResult, resultOf } from "../record/events.js";
import type { RunEnd } from "../record/records.js";
import type { BuiltInHandler } from "../stages/active-stage.js";
import { logsOf } from "../stages/commands/failure-logs.js";
import { runFanIn } from "../stages/fan-in.js";
import { runPlanStage } from "../stages/goal/plan-stage.js";
import { runWorkStage } from "../stages/goal/work-stage.js";
import type { Handler } from "../stages/handler.js";
import { runHumanGate } from "../stages/human-gate.js";
import { runManagerLoop } from "../stages/manager-loop.js";
import { runLlmStage } from "../stages/model/llm-stage.js";
import { runParallel } from "../stages/parallel.js";
import { reportedOutcome } from "../stages/status-report.js";
import { runTool } from "../stages/tool.js";
import { runVerifyStage } from "../stages/verification/verify-stage.js";
import { ensureRunFolder } from "../workspace/run-folder/manifest.js";
import { writeScripts } from "../workspace/run-folder/scripts.js";
import { stageCommitter } from "../workspace/stage-committer.js";
import { drive } from "./drive.js";
import type { Executor } from "./execute-stage.js";
import type { Halt, RunScope } from "./run-scope.js";
import { isFileError, isStorageFailure } from "./storage-failure.js";

const FAILED_OUTPUT_LENGTH = 4000;

const passOn: BuiltInHandler = ({ order, node }) =>
  order.given ?? failure(`no handler is registered for the type "${node.type}"`);

const BUILT_IN: Readonly<Record<string, BuiltInHandler>> = {
  codergen: runLlmStage,
  tool: runTool,
  "wait.human": runHumanGate,
  parallel: runParallel,
  "parallel.fan_in": runFanIn,
  "stack.manager_loop": (stage) => runManagerLoop(stage, conduct),
  verify: runVerifyStage,
  [PLAN_TYPE]: runPlanStage,
  [WORK_TYPE]: (stage) => runWorkStage(stage, conduct),
};

/** Takes a run from where its journal stands to its next end, and records that end. */
export async function conduct(run: RunScope): Promise<RunResult> {
  const halt = await driveInFolder(run);
  const end = { ...endOf(run, halt), changedFiles: await changedFiles(run) };
  const { costUsd, unpricedTokens } = run.budget.spent;
  try {
    const record = { type: "run_ended", ...end, costUsd, unpricedTokens } as const;
    if (halt.status !== "suspended") run.ledger.append(record, { sync: true });
  } catch (error) {
    // The end follows from the records before it, so a resume will write it.
    if (!isStorageFailure(error)) throw error;
  }
  if (halt.status === "broken" && end.status !== "paused") throw halt.error;
  return resultOf(run.id, run.ledger.history, { ...end, costUsd, unpricedTokens });
}

async function driveInFolder(run: RunScope): Promise<Halt> {
  try {
    ensureRunFolder(run.id, run.ledger.history.started);
    writeScripts(run);
  } catch (error) {
    return { status: "broken", error };
  }
  return drive(run, executorOf(run));
}

/** What `diff` would list. The run's end is not held up by a history that cannot be read. */
async function changedFiles({ settings, workspaceHistory, ledger }: RunScope): Promise<string[] | undefined> {
  if (settings.simulate || !settings.snapshots || workspaceHistory.broken) return undefined;
  const { snapshots } = ledger.history;
  if (!snapshots || snapshots.before === snapshots.after) return [];
  return workspaceHistory
    .at(settings.cwd)
    .then((store) => store.changedPaths(snapshots.before, snapshots.after))
    .catch(() => undefined);
}

export function executorOf(run: RunScope): Executor {
  const simulate = run.settings.simulate ? simulator(run) : undefined;
  return {
    handlerFor(type) {
      const custom = own(run.services.handlers, type);
      return simulate ?? (custom && heedingReports(custom)) ?? own(BUILT_IN, type) ?? passOn;
    },
    commit: stageCommitter(run),
  };
}

/** A program that a custom handler started may have reported a failure in the stage's folder. */
function heedingReports(handler: Handler): BuiltInHandler {
  return async (stage) => {
    stage.files.clearReports();
    const result = await handler(stage);
    return result?.status === "success" ? { ...result, ...reportedOutcome(stage, result) } : result;
  };
}

export function endOf(run: RunScope, halt: Halt): Omit<RunEnd, "costUsd" | "unpricedTokens"> {
  switch (halt.status) {
    case "success":
    case "cancelled":
      return halt;
    case "suspended":
      return { status: "cancelled", reason: "It was interrupted." };
    case "fail":
      return { status: "fail", reason: halt.reason, failedNode: halt.node, failedOutput: lastWords(run, halt.node) };
    case "paused":
      return { ...halt, reason: [...new Set(halt.pauses.map(({ reason }) => reason))].join("\n") };
    case "broken": {
      const message = messageOf(halt.error);
      if (!isStorageFailure(halt.error) && !isFileError(halt.error)) return { status: "cancelled", reason: message };
      const reason = `The run cannot save its work: ${message}`;
      return { status: "paused", reason, pauses: [{ cause: "storage", reason }] };
    }
  }
}

function lastWords({ ledger }: RunScope, node: string): string | undefined {
  const excerpts = logsOf(ledger.trails.latest(node)).map(({ excerpt }) => excerpt.trim());
  return failureExcerpt(excerpts.join("\n"), FAILED_OUTPUT_LENGTH) || undefined;
}
