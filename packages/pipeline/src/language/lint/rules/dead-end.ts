import type { LintRule } from "../lint-rule.js";

export const deadEnd: LintRule = {
  name: "dead_end",
  *apply(_graph, { stages }) {
    // Without any exit, the last stage is a dead end for a reason that is already reported.
    if (!stages.some(({ stage }) => stage.type === "exit")) return;
    for (const { node, stage } of stages) {
      if (stage.type === "exit" || stage.edges.length > 0) continue;
      const message = `No edge leaves \`${node.id}\`, so a run that gets there fails.`;
      yield { severity: "warning", message, fix: "Add an edge from it, or make it an exit with shape=Msquare.", node };
    }
  },
};
