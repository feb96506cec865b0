import { environmentName, foreignReferences } from "../../graph/command-variables.js";
import { declaredVariables } from "../../graph/variables.js";
import type { LintRule } from "../lint-rule.js";

export const toolCommand: LintRule = {
  name: "tool_command",
  *apply(graph, { pipeline, stages }) {
    const declared = new Set(declaredVariables(graph).map(({ name }) => name));
    const checked = new Set<string>();
    for (const { node, stage } of stages) {
      if (stage.type !== "tool") continue;
      if (!stage.command) {
        const message = `The tool node \`${node.id}\` has no command.`;
        const fix = /insulator|wait/i.test(`${node.attributes.type ?? node.attributes.shape}`)
          ? "Say how long to wait, as in duration=30s."
          : 'Add tool_command="...".';
        yield { severity: "unrunnable", message, fix, node };
      }
      if (checked.has(stage.command)) continue;
      checked.add(stage.command);
      for (const { text, candidates } of foreignReferences(stage.command)) {
        const name = candidates[0]?.name.replace(/^context\./, "") ?? "";
        const isGiven = name === "goal" || Object.hasOwn(pipeline.variables, name);
        if (!isGiven && declared.has(name)) continue;
        yield {
          severity: "unrunnable",
          message: `${text} has no value here: nothing is pasted into a command, which gets its values from its environment.`,
          fix: isGiven
            ? "Put it in double quotes. A shell expands nothing in single quotes."
            : `Write "$${environmentName(name)}" for what an earlier stage sets, or pass --var ${name}=VALUE.`,
          node,
          attribute: "tool_command",
          at: text,
        };
      }
    }
  },
};
