import { failure } from "../../engine/outcome.js";
import type { StageResult } from "../context/handler.js";
import type { StageContext } from "../context/stage-context.js";
import { planVerification } from "./plan.js";
import { failedTier, unverifiedReason } from "./rejection.js";
import { beforeWork, resultOf, runTiers } from "./tiers.js";

/** A stage that does no work, and verifies all that the run has done so far. */
export async function runVerifyStage(stage: StageContext): Promise<StageResult> {
  const { node, settings } = stage;
  if (!node.verification) return failure("it names no check");
  const plan = planVerification(node.verification, settings.verification);
  beforeWork(stage, plan);
  const work = { round: 1, output: stage.previous?.output ?? "" };
  const examination = await runTiers(stage, plan, work);
  if ("pause" in examination) return examination;
  if (examination.violation !== undefined) return failure(examination.violation);
  stage.verification = resultOf(plan, examination, { retries: stage.attempt - 1 });
  return examination.failed ? failure(unverifiedReason(failedTier(examination.failed), 1)) : { status: "success" };
}
