import type { LintRule } from "../lint-rule.js";
import { ambiguousEdges } from "./ambiguous-edges.js";
import { attributeApplies } from "./attribute-applies.js";
import { attributeKnown } from "./attribute-known.js";
import { conditionSpelling } from "./condition-spelling.js";
import { edgeTargetExists, nodeIdUnique, promptOnLlmNodes, retryTargetExists } from "./declared-nodes.js";
import { domainValid } from "./domain-valid.js";
import { fileExists } from "./file-exists.js";
import { forEach } from "./for-each.js";
import { gateCanFail } from "./gate-can-fail.js";
import { gateChoices } from "./gate-choices.js";
import { goalGateHasRetry } from "./goal-gate-has-retry.js";
import { shapeKnown, typeKnown } from "./kind-known.js";
import { parallelJoin } from "./parallel-join.js";
import { deadEnd, endlessLoop, reachability } from "./reachability.js";
import { exitNoOutgoing, startNode, startNoIncoming, terminalNode } from "./start-and-exit.js";
import { stylesheetSyntax } from "./stylesheet-syntax.js";
import { toolCommand } from "./tool-command.js";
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
  forEach,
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
