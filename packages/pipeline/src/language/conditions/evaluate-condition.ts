import { normalizeOutcomeWord } from "../text/dialects.js";
import { normalizeLabel } from "../text/labels.js";
import type { Condition, Operator } from "./condition.js";

/**
 * Whether a condition holds. `lookup` gives a key's value as text, and "" for a key that is not set. `expand` fills in
 * what a compared value names that was not known when it was read.
 */
export function evaluateCondition(
  condition: Condition,
  lookup: (key: string) => string,
  expand = (value: string): string => value,
): boolean {
  switch (condition.type) {
    case "and":
      return condition.operands.every((operand) => evaluateCondition(operand, lookup, expand));
    case "or":
      return condition.operands.some((operand) => evaluateCondition(operand, lookup, expand));
    case "not":
      return !evaluateCondition(condition.operand, lookup, expand);
    case "present":
      return lookup(condition.key) !== "";
    case "compare": {
      const { key, operator, value } = condition;
      return compare(comparable(key, lookup(key)), operator, comparable(key, expand(value)));
    }
  }
}

/** A decimal number. Unlike `Number`, this does not take "" for zero. */
export function parseNumber(text: string): number | undefined {
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text.trim()) ? Number(text) : undefined;
}

function comparable(key: string, value: string): string {
  if (key === "outcome") return normalizeOutcomeWord(value);
  return key === "preferred_label" ? normalizeLabel(value) : value;
}

function compare(actual: string, operator: Operator, expected: string): boolean {
  if (operator === "=") return actual === expected;
  if (operator === "!=") return actual !== expected;
  if (operator === "contains") return actual.includes(expected);
  const difference = (parseNumber(actual) ?? Number.NaN) - (parseNumber(expected) ?? Number.NaN);
  return { "<": difference < 0, "<=": difference <= 0, ">": difference > 0, ">=": difference >= 0 }[operator];
}

/** What is left of a condition once some of its keys have values. */
export type Remainder = Condition | boolean;

/** Decides as much of a condition as the value of one key does. */
export function settle(condition: Remainder, key: string, value: string): Remainder {
  if (typeof condition === "boolean") return condition;
  switch (condition.type) {
    case "compare":
    case "present":
      return condition.key === key ? evaluateCondition(condition, () => value) : condition;
    case "not": {
      const operand = settle(condition.operand, key, value);
      return typeof operand === "boolean" ? !operand : { type: "not", operand };
    }
    case "and":
    case "or": {
      const decisive = condition.type === "or";
      const parts = condition.operands.map((operand) => settle(operand, key, value));
      if (parts.includes(decisive)) return decisive;
      const operands = parts.filter((part) => typeof part !== "boolean");
      return operands.length === 0 ? !decisive : { type: condition.type, operands };
    }
  }
}

/** Whether a condition holds when only the outcome is known. Undefined if that depends on other keys. */
export function holdsForOutcome(condition: Condition, outcome: string): boolean | undefined {
  const rest = settle(condition, "outcome", outcome);
  return typeof rest === "boolean" ? rest : undefined;
}
