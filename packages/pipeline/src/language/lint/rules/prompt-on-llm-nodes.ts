import type { LintRule } from "../lint-rule.js";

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
