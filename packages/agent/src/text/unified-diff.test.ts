import { expect, it } from "vitest";
import { changedPassages, unifiedDiff } from "./unified-diff.js";

const file = (text, path = "a/my file.txt") => ({ path, text });
const numbers = Array.from({ length: 20 }, (_, index) => `${index + 1}\n`).join("");

it("reads each hunk back as its text before and after, with its first changed line", () => {
  const edited = numbers.replace("2\n", "two\n").replace("20\n", "twenty");
  expect(changedPassages(unifiedDiff(file(numbers), file(edited)))).toEqual([
    { path: "a/my file.txt", line: 2, before: "1\n2\n3\n4\n5\n", after: "1\ntwo\n3\n4\n5\n" },
    { path: "a/my file.txt", line: 20, before: "17\n18\n19\n20\n", after: "17\n18\n19\ntwenty" },
  ]);
});

it("tells files apart, also where their lines look like a diff's heading", () => {
  const diff = unifiedDiff(file("-- a/x\n"), file("++ b/x\n")) + unifiedDiff(undefined, file("new\n", "/abs"));
  expect(changedPassages(diff)).toEqual([
    { path: "a/my file.txt", line: 1, before: "-- a/x\n", after: "++ b/x\n" },
    { path: "/abs", line: 1, before: undefined, after: "new\n" },
  ]);
});

it.each([
  ["a deletion", unifiedDiff(file("x\n"), undefined)],
  ["a move", unifiedDiff(file("x\n"), file("y\n", "other"))],
  ["an empty file", unifiedDiff(undefined, file(""))],
  ["a mask over several lines", unifiedDiff(undefined, file("1\n2\n3\n")).replace("1\n+2", "[secret:KEY]")],
])("gives no passages for %s", (_, diff) => {
  expect(changedPassages(diff)).toBeUndefined();
});
