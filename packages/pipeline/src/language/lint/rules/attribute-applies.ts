import { checkAttributes } from "../../../stages/verification/read-verification.js";
import { builtInTypes } from "../../graph/node-types.js";
import type { Position } from "../../graph/pipeline.js";
import type { LintRule } from "../lint-rule.js";

/** The attributes that only some types read, with those types and the shape that the author probably wanted. */
const READERS: readonly { attributes: string[]; types: string[]; shape: string }[] = [
  {
    attributes: ["prompt"],
    types: ["codergen", "wait.human", "parallel.fan_in", "stack.manager_loop", "verify"],
    shape: "box",
  },
  { attributes: [...checkAttributes, "verify_votes"], types: ["codergen", "verify"], shape: "box" },
  { attributes: ["verify_retries", "escalation_model", "on_unverified"], types: ["codergen"], shape: "box" },
  { attributes: ["tool_command", "language"], types: ["tool"], shape: "parallelogram" },
  { attributes: ["join_policy", "max_parallel", "workspace"], types: ["parallel"], shape: "component" },
  { attributes: ["mode", "human.default_choice", "auto_approve_confidence"], types: ["wait.human"], shape: "hexagon" },
  { attributes: ["stack.child_dotfile"], types: ["stack.manager_loop"], shape: "house" },
];

export const attributeApplies: LintRule = {
  name: "attribute_applies",
  *apply(_graph, { stages }) {
    for (const { node, stage } of stages) {
      if (!builtInTypes.includes(stage.type)) continue;
      for (const { attributes, types, shape } of READERS) {
        for (const attribute of types.includes(stage.type) ? [] : attributes) {
          if (
            !node.attributes[attribute]?.trim() ||
            isInherited(node.attributePositions?.[attribute], stage.position)
          ) {
            continue;
          }
          // Without a prompt, what was meant as a command would be sent to a model as a bare name.
          const becomesLlmStage = attribute === "tool_command" && stage.type === "codergen" && !stage.prompt;
          const checkSkipped = checkAttributes.includes(attribute);
          yield {
            severity: becomesLlmStage || checkSkipped ? "unrunnable" : "warning",
            message: `\`${node.id}\` has the type ${stage.type}, which does not use ${attribute}.`,
            fix: `Put ${attribute} on a node with shape=${shape}, or remove it.`,
            node,
            attribute,
          };
        }
      }
    }
  },
};

/** A block of defaults comes before its nodes, and is not meant for every type among them. */
export function isInherited(attribute: Position | undefined, node: Position): boolean {
  return attribute !== undefined && (attribute.line - node.line || attribute.column - node.column) < 0;
}
