import { fenced } from "@attractor/agent/internal";
import { spelledOut } from "@attractor/agent/internal/shell";
import type { StageView } from "../stage-view.js";
import type { Setback } from "./setback.js";

/** The part of a stage's prompt that says how its work will be checked. It is empty if it will not be. */
export function checksSection({ node, expand, variables }: StageView): string {
  if (!node.verification) return "";
  const { files, schema, command, criteria } = node.verification;
  return [
    "## How your work will be checked\nSaying that you are done is not enough: all of this must hold.",
    files.length > 0 && `These files exist: ${files.join(", ")}`,
    schema && `Your last reply is JSON that fits this schema:\n${fenced(JSON.stringify(schema))}`,
    command && `This command passes:\n${fenced(spelledOut(command, variables))}`,
    criteria &&
      `A judge, who sees your work and not what you say about it, finds these criteria met:\n${expand(criteria)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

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
