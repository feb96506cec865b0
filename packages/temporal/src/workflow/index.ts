import {
  ApplicationFailure,
  CancellationScope,
  CancelledFailure,
  defineQuery,
  defineSignal,
  makeContinueAsNewFunc,
  setHandler,
} from "@temporalio/workflow";
import { type Halt, JOURNAL_QUERY, type JournalTail, REQUEST_SIGNAL, type Request } from "../protocol.js";
import { beside, causeOf } from "./activities.js";
import { awaitOpening } from "./await-opening.js";
import { acknowledge, announce, append, jobOf, noticeOf, takeReport } from "./journal.js";
import { CANCELLED, Sitting } from "./sitting.js";
import { type PackedStanding, pack, type Standing, unpack } from "./standing.js";

/**
 * A run of a pipeline. It stays open until the run succeeds or fails, and continues as new after each sitting, so that
 * a run which waits for days has next to no history for a newer worker to replay.
 */
export async function attractorRun(packed: PackedStanding): Promise<"success" | "fail"> {
  const standing = unpack(packed);
  const { run, requests } = standing;
  setHandler(defineSignal<[Request]>(REQUEST_SIGNAL), (request) => void requests.push(request));
  setHandler(defineQuery<JournalTail, [number]>(JOURNAL_QUERY), (known) => {
    const tail = standing.tail.slice(Math.max(0, known - standing.saved));
    return { run, saved: standing.saved + standing.tail.length - tail.length, tail };
  });
  // Temporal's own cancellation stops the run in order, like ours, but for good.
  const workflow = CancellationScope.current();
  workflow.cancelRequested.catch(() => requests.push({ type: "cancel", run, id: "temporal" }));

  await CancellationScope.nonCancellable(() => sit(standing));
  if (standing.status === "success" || standing.status === "fail") return standing.status;
  if (workflow.consideredCancelled && standing.status !== "running") throw new CancelledFailure("It was cancelled.");
  if (workflow.consideredCancelled) return attractorRun(pack(standing));
  return makeContinueAsNewFunc<typeof attractorRun>({ memo: { notice: noticeOf(standing) } })(pack(standing));
}

async function sit(standing: Standing): Promise<void> {
  const sitting = new Sitting(standing);
  if (standing.status !== "running") {
    const opening = await awaitOpening(standing);
    if (opening === "refused") throw ApplicationFailure.nonRetryable(standing.receipts.at(-1)?.refusal, "NotReady");
    if (opening !== "opened") {
      if (standing.status !== "cancelled") await end(standing, CANCELLED);
      return acknowledge(standing, opening.cancellation);
    }
    sitting.begin();
  }
  const halt = await sitting.drive();
  if (!halt) return;
  standing.waits.clear();
  standing.activeMs += Date.now() - standing.openedAt;
  await end(standing, halt);
  for (const id of sitting.cancellations) acknowledge(standing, id);
  announce(standing);
}

/** A run whose end cannot be put in the remote is paused. The engine gives the same end again when it is resumed. */
async function end(standing: Standing, halt: Halt): Promise<void> {
  try {
    const report = await beside.endSitting({ ...jobOf(standing), halt, launch: ++standing.launches });
    takeReport(standing, report);
    standing.rest = { saved: report.saved, commit: report.commit };
    standing.status = halt.status;
  } catch (error) {
    const reason = `The run cannot save its work: ${causeOf(error)}`;
    const { costUsd, unpricedTokens } = standing.spent;
    const pauses = [{ cause: "storage", reason } as const];
    const stop = halt.status === "cancelled" ? halt : ({ status: "paused", reason, pauses } as const);
    append(standing, { type: "run_ended", ...stop, costUsd, unpricedTokens });
    standing.status = stop.status;
  }
}
