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

/** The most judges in one vote. They all run at once. */
export const MOST_VOTES = 15;
