import fc from "fast-check";
import { expect } from "vitest";
import { damaged, fuzz, fuzzForStalls, oneOf, textWith } from "../../../../../test/fuzz.js";
import { evaluateCondition } from "./evaluate-condition.js";
import { parseCondition } from "./parse-condition.js";

const TOKENS = [..."()!=<>&|\"' .a1", "&&", "||", " and ", " or ", "not ", " contains ", "outcome", "context."];
const key = oneOf("a", "b.c", "order", "note", "android");
const number = oneOf("1", "-2.5", "1e3");

const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 4 },
    fc.record({ type: oneOf("compare"), key, operator: oneOf("=", "!="), value: textWith("a &|()=") }),
    fc.record({ type: oneOf("compare"), key, operator: oneOf("<", "<=", ">", ">=", "contains"), value: number }),
    fc.record({ type: oneOf("present"), key }),
    fc.record({ type: oneOf("not"), operand: tie("tree") }),
    fc.record({ type: oneOf("and", "or"), operands: fc.array(tie("tree"), { minLength: 2, maxLength: 3 }) }),
  ),
}));

/** Writes only the parentheses that the tree needs, so that reading it back tests precedence. */
function print(node, words, parent) {
  if (node.type === "present") return node.key;
  if (node.type === "compare") return `${node.key} ${node.operator} "${node.value.replace(/["\\]/g, "\\$&")}"`;
  if (node.type === "not") return `!${print(node.operand, words, "not")}`;
  const text = node.operands.map((operand) => print(operand, words, node.type)).join(words[node.type]);
  return parent === undefined || (parent === "or" && node.type === "and") ? text : `(${text})`;
}

const words = oneOf({ and: "&&", or: "||" }, { and: " AND ", or: " or " });
const texts = fc.tuple(tree, words).map((parts) => print(...parts));

fuzz("a condition that is written out reads back the same", fc.tuple(tree, words), ([condition, spelling]) => {
  expect(parseCondition(print(condition, spelling))).toEqual({ ok: true, value: condition });
});

fuzz("a damaged condition can be evaluated, or is refused with a place and a fix", damaged(texts, TOKENS), (text) => {
  const parsed = parseCondition(text);
  if (parsed.ok) return expect(evaluateCondition(parsed.value, (name) => name)).toBeTypeOf("boolean");
  expect(parsed.error.offset).toBeLessThanOrEqual(text.length);
  expect(parsed.error.fix).not.toBe("");
});

fuzzForStalls("no long condition stalls", texts, TOKENS, (text) => {
  const parsed = parseCondition(text);
  if (parsed.ok) evaluateCondition(parsed.value, () => text);
});
