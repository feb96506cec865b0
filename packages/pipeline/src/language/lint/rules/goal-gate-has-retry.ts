import { holdsForOutcome } from "../../conditions/evaluate-condition.js";
import type { Pipeline, PipelineNode } from "../../graph/pipeline.js";
import type { LintRule } from "../lint-rule.js";

export const goalGateHasRetry: LintRule = {
  name: "goal_gate_has_retry",
  *apply(_graph, { pipeline, stages }) {
    if (pipeline.retryTargets.length > 0) return;
    for (const { node, stage } of stages) {
      if (!stage.goalGate || stage.retryTargets.length > 0 || routesFailure(stage, pipeline)) continue;
      const message = `If the goal gate \`${node.id}\` fails, nothing tries to put that right, and the run fails.`;
      const fix = 'Add retry_target, or an edge with condition="outcome=fail".';
      yield { severity: "warning", message, fix, node, attribute: "goal_gate" };
    }
  },
};

/** Whether an edge takes a failure somewhere other than an exit, where it may be mended. */
function routesFailure({ edges }: PipelineNode, pipeline: Pipeline): boolean {
  const hasElse = edges.some(({ condition }) => condition && holdsForOutcome(condition, "fail") === false);
  return edges.some(({ condition, to }) => {
    const target = pipeline.nodes.get(to)?.type;
    if (target === "exit") return false;
    return condition ? holdsForOutcome(condition, "fail") !== false : hasElse || target === "conditional";
  });
}
