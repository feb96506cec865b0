import { expect, it } from "vitest";
import { failureExcerpt, failureLines } from "./failure-excerpt.js";

const many = (line) => Array.from({ length: 400 }, (_, n) => line.replace("#", n)).join("\n");
const buried = (failure) => [many("compiling part #"), failure, many("Warning: call # is deprecated")].join("\n");

it.each([
  ["node --test", "not ok 3 - adds\n  ---\n  error: |-\n    Expected values to be equal:\n\n    -1 !== 5", "-1 !== 5"],
  ["vitest", " FAIL  a.test.js > adds\n\u001b[31mAssertionError\u001b[0m: expected -1 to be 5", "expected -1 to be 5"],
  ["pytest", "    def test_adds():\n>       assert total == 5\nE       assert -1 == 5", "assert total == 5"],
  ["go test", "    a_test.go:2: Add(2,3) = -1, want 5\n--- FAIL: TestAdds (0.00s)", "want 5"],
  ["cargo test", "thread 'adds' panicked at src/lib.rs:9:5:\nassertion `left == right` failed\n  left: -1", "left: -1"],
  ["maven", "[ERROR] ATest.adds -- Time elapsed: 0.1 s <<< FAILURE!\njava.lang.AssertionError: expected:<5>", "<5>"],
  ["tsc", "a.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.", "not assignable"],
])("the cause is found in the middle of what %s prints", (_, failure, cause) => {
  const excerpt = failureExcerpt(buried(failure), 1000);
  expect(excerpt).toContain(cause);
  expect(excerpt).not.toContain("deprecated");
  expect(failureLines(excerpt, 6).join("\n")).toContain(cause);
});

it("a failed test comes before the errors that passing tests log", () => {
  const output = `${many("Error: retrying #")}\n${many("ok # - passes")}\n✖ adds\n  AssertionError: -1 is not 5`;
  expect(failureExcerpt(output, 300)).toContain("-1 is not 5");
});

it("output with no sign of a failure keeps its end, and short output is whole", () => {
  expect(failureExcerpt(many("line #"), 40)).toBe("[...]\nline 397\nline 398\nline 399");
  expect(failureExcerpt("Warning: a\nb\n", 40)).toBe("Warning: a\nb");
});

it.each([50, 300, 4000])("an excerpt keeps to %i characters", (length) => {
  for (const output of [many("Error: number #"), buried("Error: one"), "x".repeat(50_000)])
    expect(failureExcerpt(output, length).length).toBeLessThanOrEqual(length);
});
