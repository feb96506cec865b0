import { setImmediate } from "node:timers/promises";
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

async function spendInParallel(budgets, most, cost) {
  let inFlight = 0;
  let widest = 0;
  const { signal } = new AbortController();
  const send = (budget) => async () => {
    widest = Math.max(widest, ++inFlight);
    await setImmediate();
    inFlight--;
    budget.add(requestSpend(1, cost));
  };
  const ends = await Promise.all(budgets.map((budget) => budget.admit(requestSpend(1, most), signal, send(budget))));
  return { widest, refused: ends.filter((end) => "bound" in end).length };
}

test("requests in flight together pass a bound by one reply at most", async () => {
  const budget = new Budget({ maxCostUsd: 10 });
  expect(await spendInParallel(Array(40).fill(budget), 4, 3)).toEqual({ widest: 3, refused: 36 });
  expect(budget.spent.costUsd).toBe(12);
});

test("requests that cost less than they might all go through", async () => {
  expect(await spendInParallel(Array(40).fill(new Budget({ maxCostUsd: 10 })), 4, 0.01)).toEqual({
    widest: 3,
    refused: 0,
  });
});

test("a parent's bound holds over its children's requests", async () => {
  const parent = new Budget({ maxCostUsd: 10 });
  const children = Array.from({ length: 8 }, () => new Budget({ maxCostUsd: Infinity }, undefined, parent));
  await spendInParallel(children, 4, 4);
  expect(parent.spent.costUsd).toBe(12);
});

test("a request that waits can be interrupted", async () => {
  const budget = new Budget({ maxCostUsd: 1 });
  const stop = new AbortController();
  budget.admit(requestSpend(1, 2), stop.signal, () => new Promise(() => undefined));
  const waiting = budget.admit(requestSpend(1, 2), stop.signal, async () => "sent");
  stop.abort();
  await expect(waiting).rejects.toMatchObject({ name: "AbortError" });
});
