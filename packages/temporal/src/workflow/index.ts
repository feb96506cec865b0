import { isBrake } from "@attractor/pipeline/internal/engine";
import {
  ApplicationFailure,
  CancellationScope,
  CancelledFailure,
  defineQuery,
  defineSignal,
  makeContinueAsNewFunc,
  setHandler,
} from "@temporalio/workflow";
import {
  type Halt,
  JOURNAL_QUERY,
  type JournalTail,
  type PendingSteering,
  REQUEST_SIGNAL,
  type Request,
  STEERING_QUERY,
} from "../protocol.js";
import { causeOf, localActivities } from "./activities.js";
import { CANCELLED, Driver } from "./driver.js";
import { awaitOpening } from "./requests.js";
import {
  acknowledge,
  announce,
  append,
  jobOf,
  memoFrom,
  type PackedState,
  pack,
  takeReport,
  unpack,
  type WorkflowState,
} from "./state.js";

/**
 * A run of a pipeline. It stays open until the run succeeds or fails, and continues as new whenever it stops, so that
 * a run which waits for days has next to no history for a newer worker to replay.
 */
export async function attractorRun(packed: PackedState): Promise<"success" | "fail"> {
  const state = unpack(packed);
  const { run, requests } = state;
  setHandler(defineSignal<[Request]>(REQUEST_SIGNAL), (request) => void requests.push(request));
  setHandler(defineQuery<JournalTail, [number]>(JOURNAL_QUERY), (known) => {
    const tail = state.tail.slice(Math.max(0, known - state.saved));
    return { run, saved: state.saved + state.tail.length - tail.length, tail };
  });
  setHandler(defineQuery<PendingSteering>(STEERING_QUERY), () => ({ run, steering: state.steering }));
  // Temporal's own cancellation stops the run in order, like ours, but for good.
  const workflow = CancellationScope.current();
  workflow.cancelRequested.catch(() => requests.push({ type: "cancel", run, id: "temporal" }));

  await CancellationScope.nonCancellable(() => runUntilStopped(state));
  if (state.status === "success" || state.status === "fail") return state.status;
  if (workflow.consideredCancelled && state.status !== "running") throw new CancelledFailure("It was cancelled.");
  if (workflow.consideredCancelled) return attractorRun(pack(state));
  return makeContinueAsNewFunc<typeof attractorRun>({ memo: memoFrom(state) })(pack(state));
}

async function runUntilStopped(state: WorkflowState): Promise<void> {
  const wasStopped = state.status !== "running";
  if (wasStopped) {
    const opening = await awaitOpening(state);
    if (opening === "refused") throw ApplicationFailure.nonRetryable(state.receipts.at(-1)?.refusal, "NotReady");
    if (opening !== "opened") {
      if (state.status !== "cancelled") await end(state, CANCELLED);
      return acknowledge(state, opening.cancellation);
    }
  }
  const driver = new Driver(state);
  if (wasStopped) driver.begin();
  const halt = await driver.drive();
  if (!halt) return;
  state.waits.clear();
  state.activeMs += Date.now() - state.openedAt;
  await end(state, halt);
  for (const id of driver.cancellations) acknowledge(state, id);
  announce(state);
}

/** A run whose end cannot be put in the remote is paused. The engine gives the same end again when it is resumed. */
async function end(state: WorkflowState, halt: Halt): Promise<void> {
  state.mayReleaseBrakes = false;
  try {
    const report = await localActivities.endSitting({ ...jobOf(state), halt, launch: ++state.launches });
    takeReport(state, report);
    state.rest = { saved: report.saved, commit: report.commit };
    state.status = halt.status;
    state.mayReleaseBrakes = halt.status === "paused" && halt.pauses.some(isBrake);
  } catch (error) {
    const reason = `The run cannot save its work: ${causeOf(error)}`;
    const { costUsd, unpricedTokens } = state.spent;
    const pauses = [{ cause: "storage", reason } as const];
    const stop = halt.status === "cancelled" ? halt : ({ status: "paused", reason, pauses } as const);
    append(state, { type: "run_ended", ...stop, costUsd, unpricedTokens });
    state.status = stop.status;
  }
}
