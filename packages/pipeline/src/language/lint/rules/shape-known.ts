import { drawableShapes, meaningfulShapes, shapeTypes } from "../../graph/node-kinds.js";
import { createSuggester, didYouMean } from "../../text/suggest.js";
import type { LintRule } from "../lint-rule.js";

/** Any shape without a meaning is an LLM stage, so a misspelt `hexagon` would let a model approve its own work. */
export const shapeKnown: LintRule = {
  name: "shape_known",
  *apply(graph) {
    const shapes = Object.keys(shapeTypes);
    const suggest = createSuggester(shapes);
    for (const node of graph.nodes) {
      const shape = node.attributes.shape?.trim().toLowerCase();
      if (!shape || node.attributes.type || meaningfulShapes.has(shape) || drawableShapes.has(shape)) continue;
      const suggestion = suggest(shape);
      yield {
        severity: suggestion && suggestion !== "box" ? "unrunnable" : "warning",
        message: `\`${node.attributes.shape}\` is not a shape, which would make this an LLM stage.`,
        fix: `${didYouMean(suggestion)}Use one of: ${shapes.join(", ")}.`,
        node,
        attribute: "shape",
      };
    }
  },
};
