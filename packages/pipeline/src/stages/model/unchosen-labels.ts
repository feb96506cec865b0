import { atDiamond, chooseRoute, type Junction } from "../../engine/choose-route.js";
import { applyUpdates } from "../../engine/context.js";
import type { Outcome } from "../../engine/outcome.js";
import { isDiamond, isPlain, nodeOf } from "../../engine/routes.js";
import type { PipelineNode } from "../../language/graph/pipeline.js";
import type { ActiveStage } from "../active-stage.js";

/** The labels between which this outcome fails to choose, so that only the alphabet would. Usually there are none. */
export function unchosenLabels(stage: ActiveStage, outcome: Outcome): string[] {
  for (const { from, rule, edge } of previewRoute(stage, outcome).routes) {
    const tied = from.edges.filter((other) => isPlain(other) && other.weight === edge?.weight);
    const labels = tied.map(({ label }) => label);
    if (rule === "weight" && labels.length > 1 && !labels.includes("")) return labels;
  }
  return [];
}
