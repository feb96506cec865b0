import type { LintRule } from "../lint-rule.js";
import { ambiguousEdges } from "./ambiguous-edges.js";
import { attributeApplies } from "./attribute-applies.js";
import { attributeKnown } from "./attribute-known.js";
import { conditionSpelling } from "./condition-spelling.js";
import { deadEnd } from "./dead-end.js";
import { domainValid } from "./domain-valid.js";
import { edgeTargetExists } from "./edge-target-exists.js";
import { endlessLoop } from "./endless-loop.js";
import { exitNoOutgoing } from "./exit-no-outgoing.js";
import { fileExists } from "./file-exists.js";
import { gateCanFail } from "./gate-can-fail.js";
import { gateChoices } from "./gate-choices.js";
import { goalGateHasRetry } from "./goal-gate-has-retry.js";
import { nodeIdUnique } from "./node-id-unique.js";
import { parallelJoin } from "./parallel-join.js";
import { promptOnLlmNodes } from "./prompt-on-llm-nodes.js";
import { reachability } from "./reachability.js";
import { retryTargetExists } from "./retry-target-exists.js";
import { shapeKnown } from "./shape-known.js";
import { startNoIncoming } from "./start-no-incoming.js";
import { startNode } from "./start-node.js";
import { stylesheetSyntax } from "./stylesheet-syntax.js";
import { terminalNode } from "./terminal-node.js";
import { toolCommand } from "./tool-command.js";
import { typeKnown } from "./type-known.js";
import { variableDefined } from "./variable-defined.js";
import { verificationComplete } from "./verification-complete.js";

/** `attribute_value`, `condition_syntax` and `fidelity_valid` are reported where attributes are read. */
export const builtInRules: readonly LintRule[] = [
  ambiguousEdges,
  attributeApplies,
  attributeKnown,
  conditionSpelling,
  deadEnd,
  domainValid,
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
