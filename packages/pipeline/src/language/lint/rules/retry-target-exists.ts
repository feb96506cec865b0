import { expandVariables } from "../../graph/expand-variables.js";
import type { LintFinding } from "../../graph/finding.js";
import type { GraphElement } from "../../graph/graph.js";
import { lookUpVariable } from "../../graph/variables.js";
import { createSuggester, didYouMean } from "../../text/suggest.js";
import type { LintRule } from "../lint-rule.js";

export const retryTargetExists: LintRule = {
  name: "retry_target_exists",
  *apply(graph, { pipeline }) {
    const suggest = createSuggester(pipeline.nodes.keys());
    const variables = new Map(Object.entries(pipeline.variables));

    function* check({ attributes }: GraphElement): Generator<LintFinding> {
      for (const attribute of ["retry_target", "fallback_retry_target"]) {
        const target = expandVariables(attributes[attribute] ?? "", (name) => lookUpVariable(variables, name)).trim();
        if (!target || pipeline.nodes.has(target)) continue;
        const message = `${attribute} names \`${target}\`, which is not a node, so it is ignored.`;
        yield { severity: "warning", message, fix: `${didYouMean(suggest(target))}Give a node's id.`, attribute };
      }
    }

    yield* check(graph);
    for (const node of graph.nodes) {
      for (const finding of check(node)) yield { ...finding, node };
    }
  },
};
