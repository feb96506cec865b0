import type { LintRule } from "../lint-rule.js";

export const endlessLoop: LintRule = {
  name: "endless_loop",
  *apply(_graph, { pipeline, stages }) {
    const sources = new Map(stages.map(({ node }): [string, string[]] => [node.id, []]));
    for (const { id, edges, retryTargets, goalGate } of pipeline.nodes.values()) {
      const targets = [...edges.map(({ to }) => to), ...retryTargets, ...(goalGate ? pipeline.retryTargets : [])];
      for (const target of targets) sources.get(target)?.push(id);
    }
    const canEnd = new Set(stages.filter(({ stage }) => stage.edges.length === 0).map(({ node }) => node.id));
    // With no end at all, other rules have more to say.
    if (canEnd.size === 0) return;
    for (const id of canEnd) {
      for (const source of sources.get(id) ?? []) canEnd.add(source);
    }
    for (const { node, stage } of stages) {
      const isWayIn = sources.get(node.id)?.some((source) => canEnd.has(source));
      if (canEnd.has(node.id) || !isWayIn || stage.type === "exit") continue;
      const message = `No route leads from \`${node.id}\` to an exit, so a run that gets there loops until it fails or pauses.`;
      yield { severity: "warning", message, fix: "Add an edge out of the loop.", node };
    }
  },
};
