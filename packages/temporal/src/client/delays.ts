import type { WorkflowExecutionDescription } from "@temporalio/client";
import { defaultPayloadConverter } from "@temporalio/common";
import type { Heartbeat } from "../protocol.js";

/** How long work may lie on a queue before that is said. */
const UNTAKEN_MS = 5000;
const SCHEDULED = 1;

interface Task {
  readonly state?: number | null;
  readonly scheduledTime?: { readonly seconds?: unknown } | null;
}

/** The queues on which a run's work has been lying for a while. */
export function idleQueues(description: WorkflowExecutionDescription): string[] {
  const { raw, taskQueue } = description;
  const untaken = (raw.pendingActivities ?? []).filter(isUntaken);
  const queues = untaken.map(({ activityOptions }) => activityOptions?.taskQueue?.name || taskQueue);
  return [...new Set(isUnattended(description) ? [taskQueue, ...queues] : queues)];
}

/** Whether no worker runs the workflow. One whose slots are all taken by stages still does. */
export function isUnattended({ raw }: WorkflowExecutionDescription): boolean {
  return isUntaken(raw.pendingWorkflowTask ?? {});
}

function isUntaken({ state, scheduledTime }: Task): boolean {
  return state === SCHEDULED && Date.now() - Number(scheduledTime?.seconds ?? 0) * 1000 > UNTAKEN_MS;
}

export function noWorker(address: string, queue: string): string {
  const command = `attractor worker --temporal ${address} --queue ${queue}`;
  return `The run waits for a worker on the queue "${queue}", where none is running or all are busy. To start one: ${command}`;
}

export function heartbeatsOf({ raw }: WorkflowExecutionDescription): Heartbeat[] {
  return (raw.pendingActivities ?? [])
    .flatMap(({ heartbeatDetails }) => heartbeatDetails?.payloads ?? [])
    .map((payload) => defaultPayloadConverter.fromPayload<Heartbeat>(payload));
}

/** What workers have said keeps their stages from going on. */
export function troubles(description: WorkflowExecutionDescription): string[] {
  const failures = (description.raw.pendingActivities ?? []).flatMap(({ lastFailure, state }) =>
    lastFailure?.applicationFailureInfo && state === SCHEDULED ? (lastFailure.message ?? []) : [],
  );
  const said = [...failures, ...heartbeatsOf(description).flatMap(({ trouble }) => trouble ?? [])];
  return said.map((trouble) => `A stage is being tried again. ${trouble}`);
}
