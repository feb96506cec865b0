import type { TierResult } from "../../record/verification.js";

/** What a stage has put forward as done. */
export interface Work {
  /** How often it has done so in this attempt, counted from 1. */
  readonly round: number;
  readonly output: string;
  /** The snapshot of the workspace before any of it. Judges need one. */
  readonly baseline: string | undefined;
}

/** What a check, a judge or a vote found. */
export type Finding = Pick<TierResult, "passed" | "evidence" | "votes" | "undecided">;
