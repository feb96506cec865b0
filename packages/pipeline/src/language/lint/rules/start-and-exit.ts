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

export const terminalNode: LintRule = {
  name: "terminal_node",
  *apply(_graph, { stages }) {
    if (stages.some(({ stage }) => stage.type === "exit")) return;
    const fix = "Add `exit [shape=Msquare]` and an edge to it from the last stage.";
    yield { severity: "error", message: "The pipeline has no exit node.", fix };
  },
};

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
