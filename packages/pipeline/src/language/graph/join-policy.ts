import { clausesOf } from "../conditions/condition.js";
import { holdsForOutcome } from "../conditions/evaluate-condition.js";
import { forwardEdges } from "./forward-edges.js";
import type { PipelineEdge, PipelineNode } from "./pipeline.js";

/**
 * Whether something looks at how a parallel node's branches fared before the run goes on: a model, a person, a fan-in
 * that picks, or an edge. If nothing does, and no `join_policy` is written, one failed branch fails the join.
 */
export function resultsAreWeighed({ parallel }: PipelineNode, nodes: ReadonlyMap<string, PipelineNode>): boolean {
  if (parallel.workspace === "pick") return true;
  const ahead = new Set([parallel.join]);
  for (const id of ahead) {
    const node = nodes.get(id ?? "");
    if (!node) return false;
    const { type, prompt, edges } = node;
    if (type === "codergen" || type === "wait.human" || (type === "parallel.fan_in" && prompt !== "")) continue;
    if (type !== "parallel.fan_in" && type !== "conditional") return false;
    if (edges.some(noticesFailedBranches)) continue;
    const onward = forwardEdges(node);
    if (onward.length === 0) return false;
    for (const { to } of onward) ahead.add(to);
  }
  return true;
}

/** A test for success alone does not: where no other edge holds, `partial_success` takes it. */
function noticesFailedBranches({ condition }: PipelineEdge): boolean {
  if (!condition) return false;
  if (clausesOf(condition).some(({ key }) => key.startsWith("parallel."))) return true;
  const mayHold = (outcome: string): boolean => holdsForOutcome(condition, outcome) !== false;
  const namesPartial = clausesOf(condition).some(
    (clause) => clause.type === "compare" && clause.key === "outcome" && clause.value === "partial_success",
  );
  return namesPartial || (mayHold("fail") && !mayHold("success"));
}
