import type { LintRule } from "../lint-rule.js";

export const exitNoOutgoing: LintRule = {
  name: "exit_no_outgoing",
  *apply(graph, { pipeline }) {
    for (const edge of graph.edges) {
      if (pipeline.nodes.get(edge.from)?.type !== "exit") continue;
      const message = `An edge leaves \`${edge.from}\`, but a run ends at an exit.`;
      yield { severity: "error", message, fix: "Remove the edge, or start it from the stage before the exit.", edge };
    }
  },
};
