import { dropsResult } from "../../graph/cannot-fail.js";
import type { LintRule } from "../lint-rule.js";

export const gateCanFail: LintRule = {
  name: "gate_can_fail",
  *apply(_graph, { pipeline, stages }) {
    for (const { node, stage } of stages) {
      const isToolGate = stage.type === "tool" && stage.goalGate;
      const command = isToolGate ? stage.command : (stage.verification?.command ?? stage.parallel.landCommand);
      if (!command || !dropsResult(command, stage.strictShell, pipeline.variables)) continue;
      yield {
        severity: "warning",
        message: `The gate \`${node.id}\` throws its command's result away, so it passes even when the check fails.`,
        fix: "Let the check's exit status be the command's: drop the `|| true`, or exit with 1 where the check failed.",
        node,
        attribute: isToolGate ? "tool_command" : stage.verification ? "verify_command" : "land_command",
      };
    }
  },
};
