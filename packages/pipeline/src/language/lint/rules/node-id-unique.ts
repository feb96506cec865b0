import type { LintRule } from "../lint-rule.js";

/** DOT merges two statements about one node, so only a transform can make two. */
export const nodeIdUnique: LintRule = {
  name: "node_id_unique",
  *apply(graph) {
    const seen = new Set<string>();
    for (const node of graph.nodes) {
      if (seen.has(node.id)) {
        const fix = "Have the transform that adds it choose another id.";
        yield { severity: "error", message: `Two nodes have the id \`${node.id}\`.`, fix, node };
      }
      seen.add(node.id);
    }
  },
};
