import { proxyActivities, proxyLocalActivities, rootCause } from "@temporalio/workflow";
import type { Activities } from "../protocol.js";
import type { Standing } from "./standing.js";

/** A stage keeps its own time. What tells that its worker has died is the heartbeat. */
const NO_LIMIT = "3650 days";
/** A stage that kills every worker that takes it must pause the run in the end. */
const MOST_TRIES = 10;

/** These run beside the workflow, so that a run can be started and stopped while every worker is busy. */
export const beside = proxyLocalActivities<Omit<Activities, "runStage">>({
  startToCloseTimeout: "30 minutes",
  retry: { maximumAttempts: 2 },
});

export function checksOn(taskQueue: string, { heartbeatTimeoutMs }: Standing): Pick<Activities, "checkRun"> {
  return proxyActivities<Activities>({
    taskQueue,
    startToCloseTimeout: NO_LIMIT,
    heartbeatTimeout: heartbeatTimeoutMs,
    retry: { maximumAttempts: 2 },
    cancellationType: "TRY_CANCEL",
  });
}

export function stageOn(
  taskQueue: string | undefined,
  node: string,
  { heartbeatTimeoutMs }: Standing,
): Activities["runStage"] {
  return proxyActivities<Activities>({
    taskQueue,
    summary: node.slice(0, 80),
    startToCloseTimeout: NO_LIMIT,
    heartbeatTimeout: heartbeatTimeoutMs,
    retry: { maximumAttempts: MOST_TRIES, maximumInterval: "10 seconds" },
    cancellationType: "WAIT_CANCELLATION_COMPLETED",
    // Otherwise the worker that runs the workflow would keep the branches for itself.
    allowEagerDispatch: false,
  }).runStage;
}

export function causeOf(error: unknown): string {
  return rootCause(error) ?? String(error);
}
