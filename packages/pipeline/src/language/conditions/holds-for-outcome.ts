import type { Condition } from "./condition.js";
import { evaluateCondition } from "./evaluate-condition.js";

/** Whether a condition holds when only the outcome is known. Undefined if that depends on other keys. */
export function holdsForOutcome(condition: Condition, outcome: string): boolean | undefined {
  switch (condition.type) {
    case "compare":
    case "present":
      return condition.key === "outcome" ? evaluateCondition(condition, () => outcome) : undefined;
    case "not": {
      const holds = holdsForOutcome(condition.operand, outcome);
      return holds === undefined ? undefined : !holds;
    }
    case "and":
    case "or": {
      const decisive = condition.type === "or";
      const results = condition.operands.map((operand) => holdsForOutcome(operand, outcome));
      if (results.includes(decisive)) return decisive;
      return results.includes(undefined) ? undefined : !decisive;
    }
  }
}
