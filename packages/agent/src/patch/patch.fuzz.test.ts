import { structuredPatch } from "diff";
import fc from "fast-check";
import { expect } from "vitest";
import { damaged, fuzz, fuzzForStalls, oneOf } from "../../../../test/fuzz.js";
import { applyHunks } from "./apply-hunks.js";
import { parsePatch } from "./parse-patch.js";

const TOKENS = [..."\n+- a", "@@", "*** ", "\n*** End of File", "\n*** Update File: f", "\n*** End Patch", "\n@@ a"];
const START = ["*** Begin Patch", "*** Update File: f"];

/** Lines that look like a patch's own marks, or that differ only in what a loose match ignores. */
const line = oneOf(
  "",
  " ",
  "a",
  " a",
  "a ",
  "“a”",
  '"a"',
  "+",
  "-",
  "@@",
  "*** End of File",
  "*** End Patch",
  ...START,
);
const file = fc.array(line, { minLength: 1, maxLength: 12 });

/** A change of a file, with a patch that has the whole file as its context. */
const change = fc.tuple(file, file, oneOf("\n", "\r\n")).map(([before, after, ending]) => {
  const text = (lines, end) => lines.map((each) => each + end).join("");
  const [hunk] = structuredPatch("f", "f", text(before, "\n"), text(after, "\n"), "", "", { context: 99 }).hunks;
  const lines = hunk?.lines ?? before.map((each) => ` ${each}`);
  const patch = text([...START, "@@", ...lines, "*** End Patch"], "\n");
  return { before: text(before, ending), after: text(after, ending), patch };
});

const apply = (patch, text) =>
  parsePatch(patch).reduce((current, { hunks = [] }) => applyHunks(current, hunks, "f").text, text);

/** The result, or nothing if the patch is refused. Only a plain `Error` is a refusal: any other is a bug. */
function unlessRefused(patch, text) {
  try {
    return apply(patch, text);
  } catch (error) {
    if (error.constructor !== Error) throw error;
  }
}

fuzz("the patch between two files turns one into the other", change, ({ before, after, patch }) => {
  expect(apply(patch, before)).toBe(after);
});

fuzz("a patch that was cut off is refused", fc.tuple(change, fc.nat()), ([{ before, patch }, place]) => {
  // A mark may be padded, so one that stands in the file cannot be told from the end if the cut comes after it.
  fc.pre(!patch.includes("\n *** End Patch"));
  const cut = patch.slice(0, place % (patch.length - 1));
  expect(unlessRefused(cut, before)).toBeUndefined();
});

const damage = change.chain(({ before, patch }) => fc.tuple(oneOf(before), damaged(oneOf(patch), TOKENS)));

fuzz("a damaged patch is refused, or removes no more lines than it marks", damage, ([before, patch]) => {
  const count = (text, pattern) => text.match(pattern)?.length ?? 0;
  const after = unlessRefused(patch, before) ?? before;
  expect(count(before, /\n/g) - count(after, /\n/g)).toBeLessThanOrEqual(count(patch, /\n-/g));
});

fuzzForStalls(
  "no long patch stalls",
  change.map(({ patch }) => patch),
  TOKENS,
  (patch) => unlessRefused(patch, "a\n".repeat(100)),
);
