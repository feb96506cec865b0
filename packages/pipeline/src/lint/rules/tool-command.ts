import type { LintRule } from "../lint-rule.js";

export const toolCommand: LintRule = {
  name: "tool_command",
  *apply(_graph, { stages }) {
    for (const { node, stage } of stages) {
      if (stage.type === "tool" && !stage.command) {
        const message = `The tool node \`${node.id}\` has no command.`;
        yield { severity: "unrunnable", message, fix: 'Add tool_command="...", or duration=30s to a wait node.', node };
      } else if (stage.type === "codergen" && stage.command && !stage.prompt) {
        const message = `\`${node.id}\` has a command and no prompt, but its shape makes it an LLM stage.`;
        const fix = "Give it shape=parallelogram to run the command.";
        yield { severity: "unrunnable", message, fix, node, attribute: "tool_command" };
      }
    }
  },
};
