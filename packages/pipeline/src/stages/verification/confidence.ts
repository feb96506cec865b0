import { isFailure, type StageStatus } from "../../engine/outcome.js";
import type { PipelineNode, Verification } from "../../language/graph/pipeline.js";
import { type VerificationResult, verificationKeys } from "../../record/verification.js";
import { planVerification } from "./plan.js";

/** The share of the doubt that each thing leaves when it passes. `docs/verification.md` gives the formula. */
const DOUBT = { command: 0.4, filesOrSchema: 0.8, judge: 0.5, vote: 0.5 };
const PER_RETRY = 0.9;

/** The confidence in work that passed these tiers, to two decimal places. */
export function confidenceOf(
  { command }: Verification,
  { tiers, votes, retries }: Pick<VerificationResult, "tiers" | "votes" | "retries">,
): number {
  const left = { ...DOUBT, deterministic: command ? DOUBT.command : DOUBT.filesOrSchema };
  const doubt = tiers.reduce((product, tier) => product * left[tier], 1);
  const agreement = votes ? votes.passed / votes.total : 1;
  return Math.round((1 - doubt) * agreement * PER_RETRY ** retries * 100) / 100;
}

/** What a stage leaves in the context where nothing is really checked: a success passed its tiers at the first try. */
export function assumedKeys({ verification }: PipelineNode, status: StageStatus): Record<string, unknown> {
  if (!verification) return {};
  if (isFailure(status)) return verificationKeys({ status: "failed", confidence: 0 });
  const { tiers } = planVerification(verification);
  return verificationKeys({ status: "passed", confidence: confidenceOf(verification, { tiers, retries: 0 }) });
}
