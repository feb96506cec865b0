import type { LintRule } from "../lint-rule.js";

export const reachability: LintRule = {
  name: "reachability",
  *apply(_graph, { pipeline, stages }) {
    if (!pipeline.nodes.has(pipeline.start)) return;
    const reached = new Set([pipeline.start, ...pipeline.retryTargets]);
    // A set's iterator also visits what is added on the way.
    for (const id of reached) {
      const { edges = [], retryTargets = [] } = pipeline.nodes.get(id) ?? {};
      for (const { to } of edges) reached.add(to);
      for (const target of retryTargets) reached.add(target);
    }
    for (const { node, stage } of stages) {
      if (reached.has(node.id) || stage.type === "start") continue;
      const message = `No route leads from \`${pipeline.start}\` to \`${node.id}\`.`;
      yield { severity: "error", message, fix: "Add an edge to it, or remove it.", node };
    }
  },
};
