import type { LintRule } from "../lint-rule.js";

export const parallelJoin: LintRule = {
  name: "parallel_join",
  *apply(_graph, { stages }) {
    const joins = new Set(stages.map(({ stage }) => stage.parallel.join));
    for (const { node, stage } of stages) {
      if (stage.type === "parallel" && stage.edges.length > 0 && stage.parallel.join === undefined) {
        const message = `The branches of \`${node.id}\` never meet, so the run cannot go on after them.`;
        yield { severity: "warning", message, fix: "Lead every branch to one node with shape=tripleoctagon.", node };
      } else if (stage.type === "parallel.fan_in" && !joins.has(node.id)) {
        const message = `\`${node.id}\` is a fan-in, but it is not where the branches of any parallel node first meet.`;
        yield { severity: "warning", message, fix: "Lead every branch of a node with shape=component to it.", node };
      }
    }
  },
};
