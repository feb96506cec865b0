import { stripVTControlCharacters } from "node:util";
import { clip } from "./excerpt.js";

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"));

/** Says what went wrong: an assertion, an exception, a compiler's error. */
const CAUSE = anyOf(
  /^\s*(not ok \d|E {3}|--- FAIL|panic:|Failure\/Error:|● (?!Console))/,
  /\b\w*(Error|Exception|Failure)( \[\w+\])?:|\b(fatal|error)( TS\d+|\[\w+\])?:|^\s*\d+:\d+ +error /,
  /\bpanicked at\b|<<< (FAILURE|ERROR)!$|^\[ERROR\] +\S+:\[?\d|\b[Aa]ssertion\b.*\bfailed|^\S+\.go:\d+:\d+: /,
  /command not found|Segmentation fault/,
);
/** Says that something did: a failed test's name, a count. */
const VERDICT =
  /\b(FAIL|FAILED|FAILURES?|ERRORS?|Traceback)\b|[✖✗×]|\b[1-9]\d* (failed|failing|errors?)\b|^# fail [1-9]/;
/** Explains nothing, whatever words it holds. */
const NOISE = anyOf(
  /^\W*(\(node:\d+\) |npm )?(\w*[Ww]arning|WARN(ING)?|warn)\b|: (\w*Warning|warning):|\bwarnings\.warn\(|`node --trace-/,
  /^\s*(ok\b|[✓✔]|PASS\b|--- PASS|=== RUN|# Subtest)|\.\.\. ok$| PASSED\b/,
  /\bnode:(internal|async_hooks)|^\s*(at|❯) .*node_modules|^\s*at (org\.junit|org\.apache\.maven|java\.base)/,
  /^\s*(duration_ms:|failureType:|---$|\.\.\.$)/,
);

const GAP = "[...]";
const LINE_LENGTH = 400;
/** How far from a telling line its detail is looked for. Most of that follows it. */
const REACH = { before: 6, after: 20 };
/** What is taken first costs least. A line costs one more for each line between it and the one that it belongs to. */
const COST = { cause: 0, verdict: 4, end: 12, eachEarlier: 3 };
const MAX_MARKS = 50;

/**
 * The part of a failed command's output that explains the failure, in at most `length` characters: the first errors
 * with what stands around them, and then the output's end. `[...]` stands for the rest.
 */
export function failureExcerpt(output: string, length: number): string {
  const text = stripVTControlCharacters(output).trimEnd().replace(/^\n+/, "");
  if (text.length <= length) return text;
  // A progress bar draws over its line, and what it drew last stays.
  const lines = text
    .split(/\r?\n/)
    .map((line) => clip(line.slice(line.lastIndexOf("\r") + 1), Math.min(LINE_LENGTH, length / 2)));

  const chosen = new Set<number>();
  let used = GAP.length;
  for (const at of mostTellingFirst(lines)) {
    const gaps = 1 - Number(at === 0 || chosen.has(at - 1)) - Number(at === lines.length - 1 || chosen.has(at + 1));
    used += (lines[at]?.length ?? 0) + 1 + gaps * (GAP.length + 1);
    if (used > length) break;
    chosen.add(at);
  }
  return lines.flatMap((line, at) => (chosen.has(at) ? line : at === 0 || chosen.has(at - 1) ? GAP : [])).join("\n");
}

/** The `count` lines of a failed command's output that say most, for a view with room for no more. */
export function failureLines(output: string, count: number): string[] {
  const all = output.trimEnd().split("\n");
  if (all.length <= count) return all;
  const lines = all.filter((line) => /[\p{L}\p{N}]/u.test(line));
  const chosen = new Set(mostTellingFirst(lines).slice(0, count));
  return lines.filter((_, at) => chosen.has(at));
}

/** The numbers of the lines that are worth showing. With no sign of a failure, that is all of them, from the end. */
function mostTellingFirst(lines: readonly string[]): number[] {
  const costs = new Map<number, number>();
  const isNoise = (at: number): boolean => NOISE.test(lines[at] ?? "");
  const offer = (at: number, cost: number): void => {
    if (at >= 0 && at < lines.length && !isNoise(at)) costs.set(at, Math.min(cost, costs.get(at) ?? cost));
  };
  for (const [pattern, first, step] of [
    [CAUSE, COST.cause, 1],
    [VERDICT, COST.verdict, 3],
  ] as const) {
    for (const [rank, at] of marks(lines, pattern).entries()) {
      const cost = first + rank * COST.eachEarlier;
      for (let away = 0; away * step <= REACH.after; away++) offer(at + away, cost + away * step);
      for (let away = 1; away * step <= REACH.before; away++) offer(at - away, cost + 2 * away * step);
    }
  }
  if (costs.size === 0) return [...lines.keys()].reverse();
  for (let away = 0; away < REACH.before; away++) offer(lines.length - 1 - away, COST.end + away);
  return [...costs].sort(([, a], [, b]) => a - b).map(([at]) => at);
}

/**
 * The first lines that match, with no text twice. Programs under test log errors too, so those that stand near a
 * runner's verdict come first.
 */
function marks(lines: readonly string[], pattern: RegExp): number[] {
  const firstSeen = new Map<string, number>();
  for (const [at, line] of lines.entries())
    if (pattern.test(line) && !NOISE.test(line) && !firstSeen.has(line)) firstSeen.set(line, at);
  const isVouchedFor = (at: number): boolean =>
    lines.slice(Math.max(0, at - REACH.after), at + 1).some((line) => VERDICT.test(line) || /^\s*not ok /.test(line));
  const vouched: number[] = [];
  const others: number[] = [];
  for (const at of firstSeen.values()) {
    if (vouched.length >= MAX_MARKS) break;
    (isVouchedFor(at) ? vouched : others).push(at);
  }
  return [...vouched, ...others].slice(0, MAX_MARKS);
}
