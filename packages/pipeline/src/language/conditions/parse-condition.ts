import { normalizeContextKey, normalizeOutcomeWord } from "../text/dialects.js";
import { type Parsed, type ParserOptions, runParser } from "../text/run-parser.js";
import { parse } from "./condition.generated.js";
import type { Condition } from "./condition.js";
import { parseNumber } from "./evaluate-condition.js";

/** Reads a condition, with other runners' spellings mapped to ours. `expand` fills in the variables of each value. */
export function parseCondition(text: string, expand = (value: string): string => value): Parsed<Condition> {
  return runParser((options) => normalize(parse(text, options), expand, options.fail));
}

function normalize(condition: Condition, expand: (value: string) => string, fail: ParserOptions["fail"]): Condition {
  switch (condition.type) {
    case "and":
    case "or":
      return { type: condition.type, operands: condition.operands.map((operand) => normalize(operand, expand, fail)) };
    case "not":
      return { type: "not", operand: normalize(condition.operand, expand, fail) };
    case "present":
      return { type: "present", key: normalizeContextKey(condition.key) };
    case "compare": {
      const { operator } = condition;
      const value = expand(condition.value);
      const key = normalizeContextKey(condition.key);
      if (/[<>]/.test(operator) && parseNumber(value) === undefined && !/^\$\{?[a-z_]/i.test(value)) {
        fail(
          `\`${operator}\` compares numbers, and \`${value}\` is not one`,
          "Give a number, or use = or contains.",
          0,
        );
      }
      if (condition.value === "" && (key === "outcome" || operator === "contains")) {
        fail(`there is no value after \`${operator}\``, "Give a value, as in outcome=success.", 0);
      }
      if (key === "outcome" && /,|\s(or|and)\s/i.test(value)) {
        fail(`\`${value}\` is not an outcome`, "Test each on its own: outcome=fail || outcome=retry.", 0);
      }
      return { type: "compare", key, operator, value: key === "outcome" ? normalizeOutcomeWord(value) : value };
    }
  }
}
