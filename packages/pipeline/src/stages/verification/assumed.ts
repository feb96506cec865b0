import { isFailure, type StageStatus } from "../../engine/outcome.js";
import type { PipelineNode } from "../../language/graph/pipeline.js";
import { verificationKeys } from "../../record/verification.js";
import { confidenceOf } from "./confidence.js";
import { planVerification } from "./plan.js";

/** What a stage leaves in the context where nothing is really checked: a success passed its tiers at the first try. */
export function assumedKeys({ verification }: PipelineNode, status: StageStatus): Record<string, unknown> {
  if (!verification) return {};
  if (isFailure(status)) return verificationKeys({ status: "failed", confidence: 0 });
  const { tiers } = planVerification(verification);
  return verificationKeys({ status: "passed", confidence: confidenceOf(verification, { tiers, retries: 0 }) });
}
