// What to look for in a text to find a secret or a piece of it, and which of the things found must be masked.
import { type Literal, type Match, SAMPLE_BYTES, type Stretch, sharedAfter } from "./literal-search.js";
import { RANDOM_WEIGHT, weightsOf } from "./spellings.js";

/** One way to write a secret, and the mask that stands for exactly that. */
export interface Spelling {
  readonly value: string;
  readonly mask: string;
  /** What stands before it where it is assigned. */
  readonly leads: readonly string[];
  /** The fewest characters that are masked as a piece of it. */
  readonly shortestPiece: number;
  /** It is what a dump of bytes shows, which is so like tables and indented text that it slows a search. */
  readonly isDump?: boolean;
  /** It is masked `everywhere`, or only in its `assignment`. If it is `unsure`, git has not been asked yet. */
  scope: "everywhere" | "assignment" | "unsure";
}

/** Bytes that show a secret: its `value`, that after the lead of its `assignment`, or a lead and the value's `start`. */
export interface Needle extends Literal {
  readonly kind: "value" | "assignment" | "start";
  readonly leadLength: number;
  readonly spelling: Spelling;
}

/** The bytes from `start` to `end` are a secret, which is known by those from `from` to `to`. */
export interface Span {
  readonly from: number;
  readonly to: number;
  readonly start: number;
  readonly end: number;
  /** The mask of the whole secret. */
  readonly mask: string;
  /** Where in the secret it begins, if it is only a piece. */
  readonly offset?: number;
}

/**
 * Whoever sees which guesses are masked can find a secret from its shortest piece. Commands can read a file anyway, so
 * the pieces that must be too long to guess are those of variables, which commands may be kept from.
 */
export const SHORTEST_PIECE = { file: 8, variable: 12, base64: 16 };
const LEAST_WEIGHT = SHORTEST_PIECE.file * RANDOM_WEIGHT;
/** In its own assignment, this much of a value's start is known for what it is. */
const START_BYTES = 3;

const weighed = new WeakMap<Spelling, Uint8Array>();

export function needlesOf(spelling: Spelling): Needle[] {
  const bytes = Buffer.from(spelling.value);
  const after = (lead: string, kind: Needle["kind"], length: number): Needle => ({
    bytes: Buffer.concat([Buffer.from(lead), bytes.subarray(0, length)]),
    leadLength: Buffer.byteLength(lead),
    kind,
    spelling,
  });
  const { scope, leads, shortestPiece } = spelling;
  if (scope === "assignment") {
    const needles = leads.map((lead) => after(lead, "assignment", bytes.length));
    return needles.filter((needle) => needle.bytes.length >= SAMPLE_BYTES);
  }
  const value: Needle = { bytes, shortest: shortestPiece, leadLength: 0, kind: "value", spelling };
  const [lead] = leads;
  if (!lead || shortestPiece !== SHORTEST_PIECE.file) return [value];
  return [value, after(lead, "start", weightsFor(spelling).findIndex((weight) => weight > 0) + START_BYTES)];
}

/** What a match gives away. */
export function spansOf(text: Buffer, match: Match<Needle>): Span[] {
  const { literal, lines, start: from, end: to } = match;
  const { spelling } = literal;
  const { mask } = spelling;
  const start = from + literal.leadLength;
  const goesOn = (at: number): boolean => /[\w-]/.test(text.toString("latin1", at, at + 1));
  switch (literal.kind) {
    case "assignment":
      return goesOn(to) ? [] : [{ from, to, start, end: to, mask }];
    case "start": {
      const value = Buffer.from(spelling.value);
      const end = start + sharedAfter(text, start, value, 0);
      if (end - start === value.length) return [{ from, to: end, start, end, mask }];
      return goesOn(end) ? [] : [{ from, to: end, mask, ...wholeCharacters(value, { start, end, offset: 0 }) }];
    }
    case "value": {
      const isWhole = match.length === literal.bytes.length;
      if (isWhole && lines.length === 1) return [{ from, to, start, end: to, mask }];
      if (!isWhole && !givesAway(spelling, match.offset, match.offset + match.length)) return [];
      return lines.map((line) => ({ from, to, mask, ...wholeCharacters(literal.bytes, line) }));
    }
  }
}

/** Whether a piece says so much of its secret that it would hardly stand in innocent text. */
export function givesAway(spelling: Spelling, start: number, end: number): boolean {
  const weights = weightsFor(spelling)
    .subarray(start, end)
    .filter((weight) => weight > 0);
  return weights.length >= spelling.shortestPiece && weights.reduce((sum, weight) => sum + weight, 0) >= LEAST_WEIGHT;
}

/** In order, and without what others cover. A piece gives way to a whole secret, so that each mask can be put back. */
export function withoutOverlaps(spans: readonly Span[]): Span[] {
  const isPiece = ({ offset }: Span): number => Number(offset !== undefined);
  // Of two that cover the same bytes, the one that was known by its assignment has the better name.
  const sorted = spans.toSorted(
    (a, b) => a.start - b.start || b.end - a.end || isPiece(a) - isPiece(b) || a.from - b.from,
  );
  const kept: Span[] = [];
  for (const span of sorted) {
    const last = kept.at(-1);
    const shared = (last?.end ?? 0) - span.start;
    if (span.end <= Math.max(span.start, last?.end ?? 0)) continue;
    if (!last || shared <= 0) kept.push(span);
    else if (span.offset !== undefined) kept.push({ ...span, start: last.end, offset: span.offset + shared });
    else if (last.offset !== undefined && last.start < span.start)
      kept.splice(-1, 1, { ...last, end: span.start }, span);
    else kept.push(span);
  }
  return kept;
}

function weightsFor(spelling: Spelling): Uint8Array {
  const name = /(\w+)(?:#\d+)?\]$/.exec(spelling.mask)?.[1] ?? "";
  const weights = weighed.get(spelling) ?? weightsOf(Buffer.from(spelling.value), name);
  weighed.set(spelling, weights);
  return weights;
}

/** Two characters can share their first or last bytes, and a mask must not cut one in half. */
function wholeCharacters(value: Buffer, { start, end, offset }: Stretch): Stretch {
  const isInside = (at: number): boolean => ((value[offset + at - start] ?? 0) & 0xc0) === 0x80;
  let [first, last] = [start, end];
  while (first < last && isInside(first)) first++;
  while (last > first && isInside(last)) last--;
  return { start: first, end: last, offset: offset + first - start };
}
