import type { StageOrder } from "@attractor/pipeline/internal/engine";
import {
  CancellationScope,
  isCancellation,
  log,
  proxyActivities,
  proxyLocalActivities,
  rootCause,
} from "@temporalio/workflow";
import type { Activities, Answer, Launch, StageReport } from "../protocol.js";
import { jobOf, type WorkflowState } from "./state.js";

/** A stage keeps its own time. What tells that its worker has died is the heartbeat. */
const NO_LIMIT = "3650 days";
/** A stage that kills every worker that takes it must pause the run in the end. */
const MOST_TRIES = 10;

/** These run beside the workflow, so that a run can be started and stopped while every worker is busy. */
export const localActivities = proxyLocalActivities<Omit<Activities, "runStage">>({
  startToCloseTimeout: "30 minutes",
  retry: { maximumAttempts: 2 },
});

export function checksOn(taskQueue: string, { heartbeatTimeoutMs }: WorkflowState): Pick<Activities, "checkRun"> {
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
  { heartbeatTimeoutMs }: WorkflowState,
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

/** How an activity ended: with a report, with a fault that outlasted its retries, or with neither if it was stopped. */
export interface Landing {
  readonly order: StageOrder;
  readonly answers: readonly Answer[];
  readonly report?: StageReport;
  readonly fault?: string;
}

interface Flight {
  readonly scope: CancellationScope;
  readonly answers: readonly Answer[];
}

/** The stages that workers have, or are about to take. */
export class Flights {
  readonly #state: WorkflowState;
  readonly #flights = new Map<number, Flight>();
  readonly #landings: Landing[] = [];

  constructor(state: WorkflowState) {
    this.#state = state;
  }

  get areAllDown(): boolean {
    return this.#flights.size === 0;
  }

  get hasLanding(): boolean {
    return this.#landings.length > 0;
  }

  get isOneStopping(): boolean {
    return [...this.#flights.values()].some(({ scope }) => scope.consideredCancelled);
  }

  /** An answer is with one stage at a time, so that it is used once. */
  holds(answer: Answer): boolean {
    return [...this.#flights.values()].some(({ answers }) => answers.includes(answer));
  }

  launch(order: StageOrder, answers: readonly Answer[], timeIsUp: boolean): void {
    const state = this.#state;
    const launch: Launch = { run: state.run, cursor: order.cursor, launch: ++state.launches };
    const job = { ...jobOf(state), ...launch, serial: order.serial, answers, timeIsUp };
    const runStage = stageOn(state.pipeline.nodes.get(order.node)?.queue, order.node, state);
    const scope = new CancellationScope();
    this.#flights.set(order.serial, { scope, answers });
    void scope
      .run(() => runStage(job))
      .then(
        (report) => ({ report }),
        async (error: unknown) => {
          await fenceOff(launch);
          return isCancellation(error) ? {} : { fault: causeOf(error) };
        },
      )
      .then((ending) => this.#landings.push({ order, answers, ...ending }));
  }

  stop(serial: number): void {
    this.#flights.get(serial)?.scope.cancel();
  }

  stopAll(): void {
    for (const { scope } of this.#flights.values()) scope.cancel();
  }

  takeLanding(): Landing | undefined {
    const landing = this.#landings.shift();
    if (landing) this.#flights.delete(landing.order.serial);
    return landing;
  }
}

/** If the remote cannot be reached the run goes on, since the cursor's next push is a fence as well. */
function fenceOff(launch: Launch): Promise<void> {
  return localActivities
    .fenceOff(launch)
    .catch((error: unknown) => log.warn(`No fence could be set: ${causeOf(error)}`));
}
