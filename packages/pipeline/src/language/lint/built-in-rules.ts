import type { LintRule } from "./lint-rule.js";
import { ambiguousEdges } from "./rules/ambiguous-edges.js";
import { attributeApplies } from "./rules/attribute-applies.js";
import { attributeKnown } from "./rules/attribute-known.js";
import { conditionSpelling } from "./rules/condition-spelling.js";
import { deadEnd } from "./rules/dead-end.js";
import { edgeTargetExists } from "./rules/edge-target-exists.js";
import { endlessLoop } from "./rules/endless-loop.js";
import { exitNoOutgoing } from "./rules/exit-no-outgoing.js";
import { fileExists } from "./rules/file-exists.js";
import { gateCanFail } from "./rules/gate-can-fail.js";
import { gateChoices } from "./rules/gate-choices.js";
import { goalGateHasRetry } from "./rules/goal-gate-has-retry.js";
import { nodeIdUnique } from "./rules/node-id-unique.js";
import { parallelJoin } from "./rules/parallel-join.js";
import { promptOnLlmNodes } from "./rules/prompt-on-llm-nodes.js";
import { reachability } from "./rules/reachability.js";
import { retryTargetExists } from "./rules/retry-target-exists.js";
import { shapeKnown } from "./rules/shape-known.js";
import { startNoIncoming } from "./rules/start-no-incoming.js";
import { startNode } from "./rules/start-node.js";
import { stylesheetSyntax } from "./rules/stylesheet-syntax.js";
import { terminalNode } from "./rules/terminal-node.js";
import { toolCommand } from "./rules/tool-command.js";
import { typeKnown } from "./rules/type-known.js";
import { variableDefined } from "./rules/variable-defined.js";
import { verificationComplete } from "./rules/verification-complete.js";

/** `attribute_value`, `condition_syntax` and `fidelity_valid` are reported where attributes are read. */
export const builtInRules: readonly LintRule[] = [
  ambiguousEdges,
  attributeApplies,
  attributeKnown,
  conditionSpelling,
  deadEnd,
  edgeTargetExists,
  endlessLoop,
  exitNoOutgoing,
  fileExists,
  gateCanFail,
  gateChoices,
  goalGateHasRetry,
  nodeIdUnique,
  parallelJoin,
  promptOnLlmNodes,
  reachability,
  retryTargetExists,
  shapeKnown,
  startNoIncoming,
  startNode,
  stylesheetSyntax,
  terminalNode,
  toolCommand,
  typeKnown,
  variableDefined,
  verificationComplete,
];
