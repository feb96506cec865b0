import type { PipelineEdge } from "../../graph/pipeline.js";
import type { LintRule } from "../lint-rule.js";

export const ambiguousEdges: LintRule = {
  name: "ambiguous_edges",
  *apply(graph, { stages }) {
    for (const { node, stage } of stages) {
      if (stage.type === "parallel" || stage.type === "wait.human") continue;
      const firstOfWeight = new Map<number, PipelineEdge>();
      for (const edge of stage.edges) {
        if (edge.condition || edge.label) continue;
        const rival = firstOfWeight.get(edge.weight) ?? edge;
        firstOfWeight.set(edge.weight, rival);
        if (rival.to === edge.to) continue;
        yield {
          severity: "warning",
          message: `Nothing tells the edges from \`${node.id}\` to \`${rival.to}\` and \`${edge.to}\` apart, and only one is taken.`,
          fix: "To run both, branch from a node with shape=component. To choose, add a condition, a label or a weight.",
          edge: graph.edges[edge.index],
        };
        break;
      }
    }
  },
};
