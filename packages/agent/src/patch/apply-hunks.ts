import { endingOf, splitLines, usualEnding, withoutEnding } from "../text/lines.js";
import { plainPunctuation } from "../text/loose-text.js";
import type { Hunk } from "./parse-patch.js";

/** Ways to compare lines, from the strictest to the loosest. */
const COMPARISONS: ((line: string) => string)[] = [
  (line) => line,
  (line) => line.trimEnd(),
  (line) => line.trim(),
  (line) => plainPunctuation(line).trim().normalize(),
];

interface HunkMatch {
  start: number;
  loose: boolean;
}

/** Applies hunks in order. Context lines keep the file's own characters, however loosely they matched. */
export function applyHunks(text: string, hunks: Hunk[], path: string): { text: string; loose: boolean } {
  const original = splitLines(text);
  const bare = original.map(withoutEnding);
  const ending = usualEnding(text);
  const pieces: string[] = [];
  let copied = 0;
  let from = 0;
  let loose = false;

  for (const [number, hunk] of hunks.entries()) {
    const place = locate(hunk, bare, from);
    if (!place) throw new Error(explainMiss(hunk, bare, from, `Hunk ${number + 1} does not fit ${path}`));
    loose ||= place.loose;
    let position = place.start;
    for (const { kind, text: line } of hunk.lines) {
      // Context is copied only when the next change is reached, so two hunks may share theirs.
      if (kind !== "context" && position > copied) pieces.push(original.slice(copied, position).join(""));
      const last = pieces.at(-1);
      if (kind === "add") pieces.push((last && !endingOf(last) ? ending : "") + line + ending);
      else position++;
      if (kind !== "context") copied = position;
    }
    // A hunk of nothing but context moves the search on.
    from = hunk.lines.some(({ kind }) => kind !== "context") ? copied : place.start;
  }
  return { text: pieces.join("") + original.slice(copied).join(""), loose };
}

function locate(hunk: Hunk, lines: string[], from: number): HunkMatch | undefined {
  const wanted = expectedLines(hunk);
  let hinted: number | undefined;
  for (const hint of hunk.hints) {
    const line = findHint(hint, lines, hinted === undefined ? from : hinted + 1);
    // Several hunks may name the same function, whose first line is then already behind us.
    const passed = line === undefined && findHint(hint, lines, 0) !== undefined;
    if (line === undefined && !passed) return wanted.length > 0 ? findOnly(wanted, lines, from) : undefined;
    hinted = line ?? hinted;
  }

  if (wanted.length === 0) {
    return { start: hinted === undefined || hunk.atEnd ? lines.length : hinted + 1, loose: false };
  }
  const lastStart = Math.max(from, lines.length - wanted.length);
  // A hint may also be the hunk's own first line, or lie within it.
  return (
    (hunk.atEnd ? find(wanted, lines, lastStart) : undefined) ??
    find(wanted, lines, hinted ?? from) ??
    (hinted === undefined ? undefined : findOnly(wanted, lines, from))
  );
}

function expectedLines(hunk: Hunk): string[] {
  return hunk.lines.filter(({ kind }) => kind !== "add").map(({ text }) => text);
}

function findHint(hint: string, lines: string[], from: number): number | undefined {
  const whole = find([hint], lines, from, COMPARISONS.slice(2))?.start;
  if (whole !== undefined) return whole;
  const partial = lines.findIndex((line, index) => index >= from && line.includes(hint));
  return partial === -1 ? undefined : partial;
}

function find(wanted: string[], lines: string[], from: number, comparisons = COMPARISONS): HunkMatch | undefined {
  for (const simplify of comparisons) {
    const simplified = wanted.map(simplify);
    for (let start = from; start + wanted.length <= lines.length; start++) {
      const fits = simplified.every((line, offset) => line === simplify(lines[start + offset] ?? ""));
      if (fits) return { start, loose: simplify !== COMPARISONS[0] };
    }
  }
  return undefined;
}

/** Where a hint is of no help, the lines must settle the place by themselves. */
function findOnly(wanted: string[], lines: string[], from: number): HunkMatch | undefined {
  const place = find(wanted, lines, from);
  return place && !find(wanted, lines, place.start + 1) ? place : undefined;
}

function explainMiss(hunk: Hunk, lines: string[], from: number, subject: string): string {
  const wanted = expectedLines(hunk);
  if (wanted.length === 0 || find(wanted, lines, from)) {
    return `${subject}: "@@ ${hunk.hints.join(" @@ ")}" does not single out its place. Give more context lines.`;
  }
  if (find(wanted, lines, 0)) return `${subject}: it comes before or overlaps the previous hunk. Put hunks in order.`;
  return `${subject}. Read the file again; these lines were not found:\n${wanted.join("\n")}`;
}
