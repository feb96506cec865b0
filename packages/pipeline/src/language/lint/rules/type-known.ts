import { builtInTypes, nodeKinds } from "../../graph/node-kinds.js";
import { unsupportedTypes } from "../../text/dialects.js";
import { own } from "../../text/own.js";
import { createSuggester, didYouMean } from "../../text/suggest.js";
import type { LintRule } from "../lint-rule.js";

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
