import type { Condition } from "./condition.js";

/** One test of one key. */
export type Clause = Extract<Condition, { type: "compare" | "present" }>;

/** A condition's tests, in the order written. */
export function clausesOf(condition: Condition): Clause[] {
  if (condition.type === "compare" || condition.type === "present") return [condition];
  return condition.type === "not" ? clausesOf(condition.operand) : condition.operands.flatMap(clausesOf);
}
