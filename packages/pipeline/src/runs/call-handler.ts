import { messageOf, withGrace } from "@attractor/agent/internal";
import { StoreError } from "@attractor/store";
import * as z from "zod";
import { failure, STAGE_STATUSES } from "../engine/outcome.js";
import { MissingSecretError } from "../stages/commands/secret-values.js";
import type { Handler, StageResult } from "../stages/context/handler.js";
import type { BuiltInHandler, StageContext } from "../stages/context/stage-context.js";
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
export async function callHandler(handler: Handler | BuiltInHandler, stage: StageContext): Promise<StageResult> {
  try {
    const result = handler(stage);
    if (!(result instanceof Promise)) return checked(await result);
    const givenUp = failure("its handler did not stop when it was told to");
    return checked(await withGrace<StageResult>(() => result, stage.signal, GRACE_MS, givenUp));
  } catch (error) {
    if (error instanceof StoreError || isStorageFailure(error)) throw error;
    if (error instanceof MissingSecretError)
      return { status: "paused", pause: { cause: "secret", reason: error.message } };
    return failure(messageOf(error));
  }
}

/** The engine must see exactly what a resume will read from the journal. */
function checked(result: StageResult): StageResult {
  const { error } = resultSchema.safeParse(result);
  if (error) return failure(`its handler returned no valid outcome: ${z.prettifyError(error)}`);
  return JSON.parse(JSON.stringify(result));
}
