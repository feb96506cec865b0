import { reasonOf } from "../../engine/outcome.js";
import type { TierResult } from "../../record/verification.js";
import type { Finished } from "../context/handler.js";

const CHECKERS = { deterministic: "its checks", judge: "a judge's review", vote: "a vote of judges" };

/** Why a round did not end with work that passed. */
export interface Setback {
  /** Who could still help: the same model with the evidence, only another model, or no model at all. */
  readonly remedy: "retry" | "escalate" | "none";
  /** What went wrong with the work, as in "its work did not pass its checks". */
  readonly predicate: string;
  readonly evidence: string;
}

/** A judge that gave no verdict has named nothing to mend. */
export function failedTier({ tier, evidence, undecided }: TierResult): Setback {
  return { remedy: undecided ? "none" : "retry", predicate: `did not pass ${CHECKERS[tier]}`, evidence };
}

/** The model ran into a limit or gave up, and would again. */
export function unfinishedWork(result: Finished): Setback {
  return { remedy: "escalate", predicate: "was not finished", evidence: `It stopped, because: ${reasonOf(result)}` };
}
