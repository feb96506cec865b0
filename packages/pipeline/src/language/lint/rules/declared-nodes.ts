import { expandVariables } from "../../graph/expand-variables.js";
import type { LintFinding } from "../../graph/finding.js";
import type { GraphElement } from "../../graph/graph.js";
import { lookUpVariable } from "../../graph/variables.js";
import { createSuggester, didYouMean } from "../../text/suggest.js";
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

/** DOT makes a node of any name in an edge, so a slip of the finger would become a stage that calls a model. */
export const edgeTargetExists: LintRule = {
  name: "edge_target_exists",
  *apply(graph, { pipeline, stages }) {
    const suggest = createSuggester(graph.nodes.filter(({ implicit }) => !implicit).map(({ id }) => id));
    for (const { node, stage } of stages) {
      if (!node.implicit || stage.type !== "codergen" || stage.prompt) continue;
      const message = `\`${node.id}\` is named only in edges, so it is an LLM stage with its name for a prompt.`;
      const fix = `${didYouMean(suggest(node.id))}Declare it: ${node.id} [prompt="..."]`;
      yield { severity: "warning", message, fix, node };
    }
    // Only a transform can leave an edge without a node.
    for (const edge of graph.edges) {
      const missing = [edge.from, edge.to].find((id) => !pipeline.nodes.has(id));
      if (missing === undefined) continue;
      const message = `An edge names \`${missing}\`, which is not a node.`;
      yield { severity: "error", message, fix: "Add the node, or remove the edge.", edge };
    }
  },
};

export const retryTargetExists: LintRule = {
  name: "retry_target_exists",
  *apply(graph, { pipeline }) {
    const suggest = createSuggester(pipeline.nodes.keys());
    const variables = new Map(Object.entries(pipeline.variables));

    function* check({ attributes }: GraphElement): Generator<LintFinding> {
      for (const attribute of ["retry_target", "fallback_retry_target"]) {
        const target = expandVariables(attributes[attribute] ?? "", (name) => lookUpVariable(variables, name)).trim();
        if (!target || pipeline.nodes.has(target)) continue;
        const message = `${attribute} names \`${target}\`, which is not a node, so it is ignored.`;
        yield { severity: "warning", message, fix: `${didYouMean(suggest(target))}Give a node's id.`, attribute };
      }
    }

    yield* check(graph);
    for (const node of graph.nodes) {
      for (const finding of check(node)) yield { ...finding, node };
    }
  },
};

export const promptOnLlmNodes: LintRule = {
  name: "prompt_on_llm_nodes",
  *apply(_graph, { stages }) {
    for (const { node, stage } of stages) {
      const isReportedElsewhere = node.implicit || stage.command;
      if (stage.type !== "codergen" || stage.prompt || node.attributes.label?.trim() || isReportedElsewhere) continue;
      const message = `The LLM stage \`${node.id}\` has no prompt or label, so the model is given only its name.`;
      yield { severity: "warning", message, fix: 'Add prompt="...".', node };
    }
  },
};
