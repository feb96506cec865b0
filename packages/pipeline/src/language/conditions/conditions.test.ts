import { describe, expect, it } from "vitest";
import { clausesOf } from "./condition.js";
import { evaluateCondition, holdsForOutcome } from "./evaluate-condition.js";
import { parseCondition } from "./parse-condition.js";

const values = new Map(
  Object.entries({
    outcome: "success",
    preferred_label: "[F] Fix and retry",
    "tool.output": "3 passed (all)",
    score: "10",
    Mode: "Fast",
    notes: "a && b",
  }),
);

describe("a condition", () => {
  it.each([
    ["outcome=success", true],
    ["outcome == success", true],
    ["outcome!=success", false],
    ["OUTCOME = Succeeded", true],
    ["context.outcome=failed", false],
    ["outcome=success && context.score=10", true],
    ["outcome=fail || score=10 && Mode=Slow", false],
    ["score=10 || outcome=fail && Mode=Slow", true],
    ["(score=10 || outcome=fail) && Mode=Slow", false],
    ["!(outcome=fail) && !missing", true],
    ["outcome=fail OR not score<5 and context.Mode", true],
    ["context.score > 9 && score >= 10 && score <= 10.0 && score < 11", true],
    ["missing < 1 || Mode > 0", false],
    ["context.Mode=fast", false],
    ["context.missing=", true],
    ['context.missing!=""', false],
    ["context.score", true],
    ["notes", true],
    ['notes="a && b"', true],
    ["notes='a && b'", true],
    ["context.tool_stdout contains passed", true],
    ["tool.output not contains failed", true],
    ["(tool.output=3 passed (all))", true],
    ["preferred_label=Fix and retry", true],
    ["preferred_next_label=fix AND retry", true],
  ])("%s is %s", (text, expected) => {
    expect(evaluateCondition(parseCondition(text).value, (key) => values.get(key) ?? "")).toBe(expected);
  });

  it.each([
    ["(outcome=success", /`\)`/],
    ["outcome=success)", /operator/],
    ["outcome=success &&", /a test/],
    ["outcome=success & score=1", /operator/],
    ["outcome=success score=1", /operator/],
    ["outcome=success, fail", /not an outcome/],
    ["outcome=success or fail", /not an outcome/],
    ["outcome===success", /operator/],
    ["outcome is success", /operator/],
    ["=success", /a test/],
    ["outcome=", /no value/],
    ["score > high", /numbers/],
    ['notes="open', /quote/],
    ["(".repeat(100_000), /64 levels/],
    ["!".repeat(100_000), /64 levels/],
  ])("is refused: case %#", (text, message) => {
    expect(parseCondition(text).error.message).toMatch(message);
  });

  it("may have any number of tests", () => {
    expect(clausesOf(parseCondition(Array(20_000).fill("a=1").join(" && ")).value)).toHaveLength(20_000);
  });

  it.each([
    ["outcome=fail && x=1", false],
    ["outcome=success && x=1", undefined],
    ["outcome=success || x=1", true],
    ["!(outcome=fail)", true],
  ])("%s for a success, whatever the context, is %s", (text, expected) => {
    expect(holdsForOutcome(parseCondition(text).value, "success")).toBe(expected);
  });
});
