import { checkAttributes } from "../../graph/attributes.js";
import { routesOf } from "../../graph/edges.js";
import type { LintRule } from "../lint-rule.js";
import { isInherited } from "./attribute-applies.js";

/** The attributes that only say how something else is done, with those that they need one of. */
const NEEDS: Readonly<Record<string, readonly string[]>> = {
  verify_votes: ["verify_criteria"],
  verify_as: ["verify_command"],
  verify_timeout: ["verify_command"],
  verify_retries: checkAttributes,
  escalation_model: checkAttributes,
  on_unverified: checkAttributes,
};

export const verificationComplete: LintRule = {
  name: "verification_complete",
  *apply(_graph, { stages, pipeline }) {
    const afterVerified = new Set(
      stages.flatMap(({ stage }) => (stage.verification ? routesOf(pipeline, stage).map(({ to }) => to) : [])),
    );
    for (const { node, stage } of stages) {
      const has = (attribute: string): boolean => Boolean(node.attributes[attribute]?.trim());
      if (stage.gate.autoApproveConfidence !== undefined && !afterVerified.has(node.id)) {
        yield {
          severity: "warning",
          message: `No verified stage leads straight to \`${node.id}\`, so it has no confidence to go by, and will always ask.`,
          fix: `Give the stage before it one of ${checkAttributes.join(", ")}.`,
          node,
          attribute: "auto_approve_confidence",
        };
      }
      if (stage.type === "verify" && !stage.verification) {
        const fix = `Give it one of ${checkAttributes.join(", ")}.`;
        yield { severity: "unrunnable", message: `\`${node.id}\` has the type verify, and names no check.`, fix, node };
      }
      if (stage.type !== "codergen" && stage.type !== "verify") continue;
      for (const [attribute, needed] of Object.entries(NEEDS)) {
        if (!has(attribute) || needed.some(has) || isInherited(node.attributePositions?.[attribute], stage.position))
          continue;
        const message = `${attribute} does nothing, because \`${node.id}\` has no ${needed.join(" or ")}.`;
        yield { severity: "warning", message, fix: `Say what to check, or remove ${attribute}.`, node, attribute };
      }
    }
  },
};
