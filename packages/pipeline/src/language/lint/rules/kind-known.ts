import { builtInTypes, drawableShapes, meaningfulShapes, nodeKinds, shapeTypes } from "../../graph/node-kinds.js";
import { unsupportedTypes } from "../../text/dialects.js";
import { own } from "../../text/own.js";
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

export const typeKnown: LintRule = {
  name: "type_known",
  *apply(_graph, { stages, handlerTypes }) {
    const known = [...builtInTypes, ...handlerTypes];
    const suggest = createSuggester(known);
    for (const { node, stage } of stages) {
      if (known.includes(stage.type) || own(nodeKinds, stage.type)) continue;
      yield {
        severity: "unrunnable",
        message: `\`${node.id}\` has the type \`${stage.type}\`, which no handler runs.`,
        fix:
          own(unsupportedTypes, stage.type) ??
          `${didYouMean(suggest(stage.type))}Register a handler for it, or use one of: ${known.join(", ")}.`,
        node,
        attribute: node.attributes.type ? "type" : "shape",
      };
    }
  },
};
