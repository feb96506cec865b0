import type { LintRule } from "../lint-rule.js";

export const terminalNode: LintRule = {
  name: "terminal_node",
  *apply(_graph, { stages }) {
    if (stages.some(({ stage }) => stage.type === "exit")) return;
    const fix = "Add `exit [shape=Msquare]` and an edge to it from the last stage.";
    yield { severity: "error", message: "The pipeline has no exit node.", fix };
  },
};
