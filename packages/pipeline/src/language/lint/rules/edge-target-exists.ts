import { createSuggester, didYouMean } from "../../text/suggest.js";
import type { LintRule } from "../lint-rule.js";

/** DOT makes a node of any name in an edge, so a slip of the finger would become a stage that calls a model. */
export const edgeTargetExists: LintRule = {
  name: "edge_target_exists",
  *apply(graph, { pipeline, stages }) {
    const suggest = createSuggester(graph.nodes.filter(({ implicit }) => !implicit).map(({ id }) => id));
    for (const { node, stage } of stages) {
      if (!node.implicit || stage.type !== "codergen" || stage.prompt) continue;
      const message = `\`${node.id}\` is named only in edges, so it is an LLM stage with its name for a prompt.`;
      const fix = `${didYouMean(suggest(node.id))}Declare it: ${node.id} [prompt="..."]`;
      yield { severity: "warning", message, fix, node };
    }
    // Only a transform can leave an edge without a node.
    for (const edge of graph.edges) {
      const missing = [edge.from, edge.to].find((id) => !pipeline.nodes.has(id));
      if (missing === undefined) continue;
      const message = `An edge names \`${missing}\`, which is not a node.`;
      yield { severity: "error", message, fix: "Add the node, or remove the edge.", edge };
    }
  },
};
