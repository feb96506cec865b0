import { atDiamond, chooseRoute, type Junction } from "../../engine/choose-route.js";
import { applyUpdates } from "../../engine/context.js";
import type { Outcome } from "../../engine/outcome.js";
import { isDiamond, isPlain, nodeOf } from "../../engine/routes.js";
import type { PipelineNode } from "../../language/graph/pipeline.js";
import type { ActiveStage } from "../active-stage.js";

/** The labels between which this outcome fails to choose, so that only the alphabet would. Usually there are none. */
export function unchosenLabels(stage: ActiveStage, outcome: Outcome): string[] {
  const { pipeline, node, visits, order } = stage;
  const context = new Map(stage.context);
  applyUpdates(context, outcome.contextUpdates);
  let junction: Junction = { pipeline, node, origin: node, outcome, context, visits, inBranch: order.joins.length > 0 };
  for (const seen = new Set<PipelineNode>(); !seen.has(junction.node); ) {
    seen.add(junction.node);
    const { rule, edge } = chooseRoute(junction) ?? {};
    if (!edge) break;
    const tied = junction.node.edges.filter((other) => isPlain(other) && other.weight === edge.weight);
    if (rule === "weight" && tied.length > 1 && tied.every(({ label }) => label !== ""))
      return tied.map(({ label }) => label);
    if (!isDiamond(nodeOf(pipeline, edge.to))) break;
    junction = atDiamond(junction, { to: edge.to, edge });
  }
  return [];
}
