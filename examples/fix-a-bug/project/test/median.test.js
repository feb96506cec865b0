import assert from "node:assert/strict";
import { test } from "node:test";
import { median } from "../src/median.js";

test("orders by value, not as text", () => {
  assert.equal(median([100, 9, 10]), 10);
});

test("is halfway between the middle two of an even count", () => {
  assert.equal(median([1, 2, 3, 4]), 2.5);
});
