import { isFailure, type Outcome } from "../../engine/outcome.js";
import type { VerificationTier } from "./settings.js";

/** What one tier made of a stage's work. */
export interface TierResult {
  readonly tier: VerificationTier;
  readonly passed: boolean;
  /** What was checked, or what is wrong. After a failure, the stage is told this. */
  readonly evidence: string;
  readonly votes?: { readonly passed: number; readonly total: number };
  /** It did not pass only because judges gave no verdict. */
  readonly undecided?: boolean;
  readonly costUsd: number;
}

/** How an attempt's verification ended. */
export interface VerificationResult {
  /** `accepted` is a person's word against a tier's. `skipped` means that the settings turn all its tiers off. */
  readonly status: "passed" | "failed" | "accepted" | "skipped";
  /** A score from 0 to 1 for the weight of the evidence. It is not a probability. */
  readonly confidence: number;
  /** The tiers that the last of its work passed. */
  readonly tiers: readonly VerificationTier[];
  readonly votes?: TierResult["votes"];
  /** How often the work was done again, on any model, the stage's earlier attempts included. */
  readonly retries: number;
  readonly escalatedTo?: string;
  /** The snapshot of the workspace that passed, if one was taken. */
  readonly snapshot?: string;
}

export const STATUS_KEY = "verification.status";
export const CONFIDENCE_KEY = "verification.confidence";

/** The context keys that only verification sets. */
export function isVerificationKey(key: string): boolean {
  return [STATUS_KEY, CONFIDENCE_KEY].includes(key.replace(/^context\./, ""));
}

export function verificationKeys({
  status,
  confidence,
}: Pick<VerificationResult, "status" | "confidence">): Record<string, unknown> {
  return { [STATUS_KEY]: status, [CONFIDENCE_KEY]: confidence };
}

/** An attempt that fails, even after its checks and for another reason, leaves no evidence in its favour. */
export function settledBy({ status }: Outcome, reached: VerificationResult | undefined): VerificationResult {
  if (reached && !isFailure(status)) return reached;
  return { tiers: [], retries: 0, ...reached, status: "failed", confidence: 0, snapshot: undefined };
}
