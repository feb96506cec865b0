import type { LintRule } from "../lint-rule.js";

export const startNode: LintRule = {
  name: "start_node",
  *apply(_graph, { pipeline, stages }) {
    const starts = stages.filter(({ stage }) => stage.type === "start");
    if (starts.length === 0) {
      const fix = "Add `start [shape=Mdiamond]` and an edge from it to the first stage.";
      yield { severity: "error", message: "The pipeline has no start node.", fix };
    }
    for (const { node } of starts.slice(1)) {
      const message = `\`${node.id}\` is a second start node, after \`${pipeline.start}\`.`;
      yield {
        severity: "error",
        message,
        fix: "Keep one start. To do several things at once, use shape=component.",
        node,
      };
    }
  },
};
