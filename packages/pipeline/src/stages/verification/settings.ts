import { MOST_VOTES } from "../../language/graph/attributes.js";

/** The tiers of verification, cheapest first. */
export const verificationTiers = ["deterministic", "judge", "vote"] as const;

/** One way of checking a stage's work. */
export type VerificationTier = (typeof verificationTiers)[number];

/** How a run verifies stages, where their own attributes do not say. */
export interface VerificationSettings {
  /** The tiers that are run. With `vote`, every stage that has criteria gets one, and not only those that ask. */
  readonly tiers: readonly VerificationTier[];
  /** How often work that fails goes back to its stage. */
  readonly retries: number;
  /** The confidence at which a gate with `auto_approve_confidence=true` passes by itself. */
  readonly threshold: number;
  /** The judges in a vote. */
  readonly votes: number;
  /** The model that takes over when the retries are used up. */
  readonly escalationModel?: string;
}

/** What holds where nothing is set. */
export const defaultVerification: VerificationSettings = {
  tiers: ["deterministic", "judge"],
  retries: 3,
  threshold: 0.8,
  votes: 3,
};

/** A run's settings, with the defaults for those that it was not given. */
export function withDefaults(given: Partial<VerificationSettings> = {}): VerificationSettings {
  return {
    tiers: given.tiers ?? defaultVerification.tiers,
    retries: given.retries ?? defaultVerification.retries,
    threshold: given.threshold ?? defaultVerification.threshold,
    votes: given.votes ?? defaultVerification.votes,
    escalationModel: given.escalationModel,
  };
}

/** What is wrong with the settings that a program gave. */
export function verificationProblems(given: Partial<VerificationSettings> | undefined): string[] {
  const { tiers, retries, threshold, votes } = withDefaults(given);
  const rules = [
    [tiers.every((tier) => verificationTiers.includes(tier)), `tiers may hold only ${verificationTiers.join(", ")}`],
    [Number.isInteger(retries) && retries >= 0, "retries must be a whole number, 0 or more"],
    [threshold > 0 && threshold <= 1, "threshold must be above 0 and at most 1"],
    [Number.isInteger(votes) && votes >= 1 && votes <= MOST_VOTES, `votes must be from 1 to ${MOST_VOTES}`],
  ] as const;
  return rules.flatMap(([holds, rule]) => (holds ? [] : `verification.${rule}.`));
}
