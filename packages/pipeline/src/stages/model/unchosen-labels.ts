import type { Outcome } from "../../engine/outcome.js";
import { previewRoute } from "../../engine/preview.js";
import { isPlain } from "../../engine/routes.js";
import type { StageContext } from "../context/stage-context.js";

/** The labels between which this outcome fails to choose, so that only the alphabet would. Usually there are none. */
export function unchosenLabels(stage: StageContext, outcome: Outcome): string[] {
  for (const { from, rule, edge } of previewRoute(stage, outcome).routes) {
    const tied = from.edges.filter((other) => isPlain(other) && other.weight === edge?.weight);
    const labels = tied.map(({ label }) => label);
    if (rule === "weight" && labels.length > 1 && !labels.includes("")) return labels;
  }
  return [];
}
