import type { Setback } from "./setback.js";

/** What a stage is told when its work goes back to it. */
export function feedback({ predicate, evidence }: Setback): string {
  return `## Your work ${predicate}
${evidence}

Mend the cause, and do not weaken a check. Then finish as you did before: your new reply and verdict replace the old ones, so give them whole. If it cannot be done, say why and report fail.`;
}

/** What a stronger model is told after the stage's own prompt. */
export function handover({ predicate, evidence }: Setback): string {
  return `## You are taking over
Another model tried this task, and its work ${predicate}. That work is still in the workspace: keep what is right, and mend or replace the rest. The last time, this was found:
${evidence}`;
}

/** Why a stage that has used up its tries is not done, as a clause. */
export function shortfall({ predicate }: Setback, rounds: number): string {
  return `its work ${predicate}${rounds > 1 ? ` in ${rounds} tries` : ""}`;
}

export function unverifiedReason(setback: Setback, rounds: number): string {
  return `${shortfall(setback, rounds)}. ${setback.evidence}`;
}
