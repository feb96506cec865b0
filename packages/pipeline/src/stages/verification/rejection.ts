import { reasonOf } from "../../engine/outcome.js";
import type { TierResult } from "../../record/verification.js";
import type { Finished } from "../context/handler.js";

const CHECKERS = { deterministic: "its checks", judge: "a judge's review", vote: "a vote of judges" };

/** Why a round did not end with work that passed. */
export interface Rejection {
  /** Who could still help: the same model with the evidence, only another model, or no model at all. */
  readonly remedy: "retry" | "escalate" | "none";
  /** What went wrong with the work, as in "its work did not pass its checks". */
  readonly predicate: string;
  readonly evidence: string;
}

/** A judge that gave no verdict has named nothing to mend. */
export function failedTier({ tier, evidence, undecided }: TierResult): Rejection {
  return { remedy: undecided ? "none" : "retry", predicate: `did not pass ${CHECKERS[tier]}`, evidence };
}

/** The model ran into a limit or gave up, and would again. */
export function unfinishedWork(result: Finished): Rejection {
  return { remedy: "escalate", predicate: "was not finished", evidence: `It stopped, because: ${reasonOf(result)}` };
}

/** What a stage is told when its work goes back to it. */
export function feedback({ predicate, evidence }: Rejection): string {
  return `## Your work ${predicate}
${evidence}

Mend the cause, and do not weaken a check. Then finish as you did before: your new reply and verdict replace the old ones, so give them whole. If it cannot be done, say why and report fail.`;
}

/** What a stronger model is told after the stage's own prompt. */
export function handover({ predicate, evidence }: Rejection): string {
  return `## You are taking over
Another model tried this task, and its work ${predicate}. That work is still in the workspace: keep what is right, and mend or replace the rest. The last time, this was found:
${evidence}`;
}

/** Why a stage that has used up its tries is not done, as a clause. */
export function shortfall({ predicate }: Rejection, rounds: number): string {
  return `its work ${predicate}${rounds > 1 ? ` in ${rounds} tries` : ""}`;
}

export function unverifiedReason(rejection: Rejection, rounds: number): string {
  return `${shortfall(rejection, rounds)}. ${rejection.evidence}`;
}
