import type { WorkflowExecutionDescription } from "@temporalio/client";
import { defaultPayloadConverter } from "@temporalio/common";
import type { Heartbeat } from "../protocol.js";

/** How long work may lie on a queue before that is said. */
const UNTAKEN_MS = 5000;
const SCHEDULED = 1;

/** The queues on which a run's work has been lying for a while. */
export function idleQueues({ raw, taskQueue }: WorkflowExecutionDescription): string[] {
  const tasks = [
    { ...raw.pendingWorkflowTask, queue: taskQueue },
    ...(raw.pendingActivities ?? []).map((task) => ({ ...task, queue: task.activityOptions?.taskQueue?.name })),
  ];
  const untaken = tasks.filter(
    ({ state, scheduledTime }) =>
      state === SCHEDULED && Date.now() - Number(scheduledTime?.seconds ?? 0) * 1000 > UNTAKEN_MS,
  );
  return [...new Set(untaken.map(({ queue }) => queue || taskQueue))];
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
