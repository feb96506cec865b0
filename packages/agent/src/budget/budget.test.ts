import { expect, test } from "vitest";
import { Budget, requestSpend } from "./budget.js";

test("cost is bounded at 25 USD by default", () => {
  const budget = new Budget({}, requestSpend(10, 24.5));
  expect(budget.reached()).toBeUndefined();
  budget.add(requestSpend(10, 0.5));
  expect(budget.reached()).toEqual({ bound: "max_cost", reason: "Spent $25.00, and the limit is $25.00." });
});

test("by default only the tokens of unpriced models count", () => {
  const budget = new Budget({}, requestSpend(30_000_000, 1));
  expect(budget.reached()).toBeUndefined();
  budget.add(requestSpend(20_000_000, undefined));
  expect(budget.reached()?.bound).toBe("max_tokens_total");
});

test("a token limit that is given counts every token", () => {
  expect(new Budget({ maxTokensTotal: 1000 }, requestSpend(1200, 0.01)).reached()?.reason).toBe(
    "Used 1,200 tokens, and the limit is 1,000.",
  );
});

test.each([Number.NaN, -1])("a limit of %s is refused", (maxCostUsd) => {
  expect(() => new Budget({ maxCostUsd })).toThrow(/maxCostUsd/);
});
