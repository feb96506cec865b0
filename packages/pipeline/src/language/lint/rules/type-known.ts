import { PLAN_TYPE, WORK_TYPE } from "../../../stages/goal/stage-types.js";
import { unsupportedTypes } from "../../graph/dialects.js";
import { own } from "../../graph/graph.js";
import { builtInTypes } from "../../graph/node-types.js";
import type { LintRule } from "../lint-rule.js";
import { createSuggester, didYouMean } from "../suggest.js";

export const typeKnown: LintRule = {
  name: "type_known",
  *apply(_graph, { stages, handlerTypes }) {
    const known = [...builtInTypes, ...handlerTypes];
    const suggest = createSuggester(known);
    for (const { node, stage } of stages) {
      if (known.includes(stage.type) || stage.type === PLAN_TYPE || stage.type === WORK_TYPE) continue;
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
