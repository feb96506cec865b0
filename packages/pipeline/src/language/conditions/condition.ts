/** `==` is read as `=`. */
export type Operator = "=" | "!=" | "<" | "<=" | ">" | ">=" | "contains";

/**
 * An edge's condition. Other runners' spellings are already mapped: a key is `outcome`, `preferred_label` or a context
 * key without its `context.` prefix, and a value compared with `outcome` is lower case, with `succeeded` as `success`.
 */
export type Condition =
  | { readonly type: "compare"; readonly key: string; readonly operator: Operator; readonly value: string }
  | { readonly type: "present"; readonly key: string }
  | { readonly type: "not"; readonly operand: Condition }
  | { readonly type: "and" | "or"; readonly operands: readonly Condition[] };

/** One test of one key. */
export type Clause = Extract<Condition, { type: "compare" | "present" }>;

/** A condition's tests, in the order written. */
export function clausesOf(condition: Condition): Clause[] {
  if (condition.type === "compare" || condition.type === "present") return [condition];
  return condition.type === "not" ? clausesOf(condition.operand) : condition.operands.flatMap(clausesOf);
}
