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
