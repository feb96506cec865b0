import type { LintRule } from "./lint-rule.js";
import { edgeTargetExists } from "./rules/edge-target-exists.js";
import { exitNoOutgoing } from "./rules/exit-no-outgoing.js";
import { fileExists } from "./rules/file-exists.js";
import { goalGateHasRetry } from "./rules/goal-gate-has-retry.js";
import { promptOnLlmNodes } from "./rules/prompt-on-llm-nodes.js";
import { reachability } from "./rules/reachability.js";
import { retryTargetExists } from "./rules/retry-target-exists.js";
import { startNoIncoming } from "./rules/start-no-incoming.js";
import { startNode } from "./rules/start-node.js";
import { stylesheetSyntax } from "./rules/stylesheet-syntax.js";
import { terminalNode } from "./rules/terminal-node.js";
import { toolCommand } from "./rules/tool-command.js";
import { typeKnown } from "./rules/type-known.js";

/** `attribute_value`, `condition_syntax` and `fidelity_valid` are reported where attributes are read. */
export const builtInRules: readonly LintRule[] = [
  edgeTargetExists,
  exitNoOutgoing,
  fileExists,
  goalGateHasRetry,
  promptOnLlmNodes,
  reachability,
  retryTargetExists,
  startNoIncoming,
  startNode,
  stylesheetSyntax,
  terminalNode,
  toolCommand,
  typeKnown,
];
