import type { LintRule } from "../lint-rule.js";

export const startNoIncoming: LintRule = {
  name: "start_no_incoming",
  *apply(graph, { pipeline }) {
    for (const { index, from, to, loopRestart } of pipeline.edges) {
      if (to !== pipeline.start || loopRestart) continue;
      const message = `An edge leads from \`${from}\` back into the start node.`;
      const fix = "Point it at the first stage, or add loop_restart=true to begin again.";
      yield { severity: "error", message, fix, edge: graph.edges[index] };
    }
  },
};
