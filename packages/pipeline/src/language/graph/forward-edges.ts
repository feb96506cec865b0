import type { Condition } from "../conditions/condition.js";
import { clausesOf } from "../conditions/condition.js";
import { holdsForOutcome } from "../conditions/evaluate-condition.js";
import type { PipelineEdge, PipelineNode } from "./pipeline.js";

const MOST_OUTCOMES_TRIED = 32;

/** A node's edges, without those that only a failure takes: a test for one, or the "else" of a test for success. */
export function forwardEdges({ type, edges }: PipelineNode): PipelineEdge[] {
  const plainIsElse = type !== "parallel" && edges.some(({ condition }) => condition && testsOnlySuccess(condition));
  return edges.filter(({ condition, label }) => {
    if (condition) return !needsFailure(condition);
    return !plainIsElse || (type === "wait.human" && label !== "");
  });
}

function testsOnlySuccess(condition: Condition): boolean {
  return holdsForOutcome(condition, "success") === true && holdsForOutcome(condition, "fail") === false;
}

function needsFailure(condition: Condition): boolean {
  const named = clausesOf(condition).flatMap((clause) =>
    clause.type === "compare" && clause.key === "outcome" ? clause.value : [],
  );
  const otherOutcomes = new Set(["success", ...named.filter((word) => word !== "fail" && word !== "retry")]);
  return (
    otherOutcomes.size <= MOST_OUTCOMES_TRIED &&
    [...otherOutcomes].every((outcome) => holdsForOutcome(condition, outcome) === false)
  );
}
