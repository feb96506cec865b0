import { StoreError } from "@attractor/store";
import * as z from "zod";
import { failure, STAGE_STATUSES } from "../engine/outcome.js";
import type { ActiveStage, BuiltInHandler } from "../handlers/active-stage.js";
import type { Handler, StageResult } from "../handlers/handler.js";
import { messageOf } from "./message-of.js";
import { after } from "./sleep.js";
import { isStorageFailure } from "./storage-failure.js";

/** How long a handler gets to stop after its signal aborts. A command's processes get two seconds of it. */
const GRACE_MS = 5000;

const outcomeSchema = z.looseObject({
  status: z.enum(STAGE_STATUSES),
  preferredLabel: z.string().optional(),
  suggestedNextIds: z.array(z.string()).optional(),
  contextUpdates: z.record(z.string(), z.unknown()).optional(),
  notes: z.string().optional(),
  failureReason: z.string().optional(),
  output: z.string().optional(),
});
const pauseSchema = z.looseObject({ status: z.literal("paused"), pause: z.looseObject({ reason: z.string() }) });
const resultSchema = z.discriminatedUnion("status", [outcomeSchema, pauseSchema]);

/** Runs a handler. What it throws is its stage's failure, unless it is the store's or the disk's. */
export async function callHandler(handler: Handler | BuiltInHandler, stage: ActiveStage): Promise<StageResult> {
  let stopWaiting: (() => void) | undefined;
  let onAbort = (): void => undefined;
  const givenUp = new Promise<StageResult>((resolve) => {
    onAbort = () => {
      stopWaiting = after(GRACE_MS, () => resolve(failure("its handler did not stop when it was told to")));
    };
  });
  stage.signal.addEventListener("abort", onAbort);
  try {
    return checked(await Promise.race([handler(stage), givenUp]));
  } catch (error) {
    if (error instanceof StoreError || isStorageFailure(error)) throw error;
    return failure(messageOf(error));
  } finally {
    stage.signal.removeEventListener("abort", onAbort);
    stopWaiting?.();
  }
}

/** The engine must see exactly what a resume will read from the journal. */
function checked(result: StageResult): StageResult {
  const { error } = resultSchema.safeParse(result);
  if (error) return failure(`its handler returned no valid outcome: ${z.prettifyError(error)}`);
  return JSON.parse(JSON.stringify(result));
}
