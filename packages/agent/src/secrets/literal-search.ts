/** Something to look for. */
export interface Literal {
  readonly bytes: Buffer;
  /** The shortest piece of it that must be found. By default, all of it. */
  readonly shortest?: number;
}

/** A stretch of a text that is the same as a literal's from `offset` on. */
export interface Stretch {
  readonly start: number;
  readonly end: number;
  readonly offset: number;
}

/** As much of a literal as stands at one place. It has a stretch for each line that it is wrapped over. */
export interface Match<L> extends Stretch {
  readonly literal: L;
  readonly lines: readonly Stretch[];
  /** How many of the literal's bytes it has. */
  readonly length: number;
}

/** How many bytes are read at a time, and so the shortest literal. */
export const SAMPLE_BYTES = 4;
const MAX_STRIDE = 32;
/** In bulk, pieces shorter than this may be missed, which halves the time. */
const SHORTEST_IN_BULK = 12;
const HASH_BITS = 20;
const CHAIN_BITS = 16;
const [CR, LF] = [13, 10];

/**
 * Finds many literals at once, and pieces of them, at a cost that does not grow with their number. It reads four bytes at
 * each stride of the text, a stride being so short that no piece fits between two readings, and compares only where those
 * four stand in a literal.
 */
export class LiteralSearch<L extends Literal> {
  readonly #stride: number;
  readonly #bulkStride: number;
  readonly #longest: number;
  readonly #longestWhole: number;
  /** A bit for each hash. */
  readonly #hasSample = new Int32Array(2 ** HASH_BITS / 32);
  /** A hash table of the samples, in chains that end at 0. A `Map` of lists takes too long to fill with many keys' lines. */
  readonly #chains = new Int32Array(2 ** CHAIN_BITS);
  readonly #next = [0];
  readonly #samples = [0];
  readonly #offsets = [0];
  readonly #owners: (L | undefined)[] = [undefined];
  /** The literals that are found only whole. */
  readonly #byFirstByte = new Map<number, L[]>();
  readonly #isInPieces = new Uint8Array(256);

  constructor(literals: readonly L[]) {
    const strideFor = (piece: number): number =>
      literals.reduce((least, each) => Math.min(least, shortestOf(each, piece) - SAMPLE_BYTES + 1), MAX_STRIDE);
    this.#stride = strideFor(0);
    this.#bulkStride = strideFor(SHORTEST_IN_BULK);
    this.#longest = longestOf(literals);
    this.#longestWhole = longestOf(literals.filter(({ shortest }) => shortest === undefined));
    // A chain is read from its newest entry, and of two alike the first should be found first.
    for (const literal of literals.toReversed()) this.#add(literal);
  }

  /** Every place where a literal or a long enough piece of it stands, those that overlap too. */
  findIn(text: Buffer, isBulk = false): Match<L>[] {
    if (this.#longest === 0) return [];
    const matches = this.#matchesAt(
      text,
      candidates(text, isBulk ? this.#bulkStride : this.#stride, this.#hasSample),
      true,
    );
    return matches.filter(({ literal, length }) => length >= shortestOf(literal));
  }

  /** Where the longest end of a text begins that could be the start of a match, or is one. Else the text's length. */
  unfinishedAt(text: Buffer): number {
    let start = text.length;
    // Fewer bytes than a sample cannot be looked up.
    while (start > text.length - SAMPLE_BYTES + 1 && this.#isInPieces[text[start - 1] ?? LF]) start--;
    for (const match of this.#matchesAt(text, lastSamples(text, this.#longest), false)) {
      if (mayGoOn(text, match)) start = Math.min(start, match.start);
    }
    for (let at = Math.max(0, text.length - this.#longestWhole); at < start; at++) {
      const literals = this.#byFirstByte.get(text[at] ?? 0);
      if (literals?.some(({ bytes }) => at + sharedAfter(text, at, bytes, 0) === text.length)) return at;
    }
    return start;
  }

  #add(literal: L): void {
    const { bytes } = literal;
    const inPieces = literal.shortest !== undefined;
    if (inPieces) for (const byte of bytes) this.#isInPieces[byte] = 1;
    else {
      const sameStart = this.#byFirstByte.get(bytes.readUint8(0)) ?? [];
      this.#byFirstByte.set(bytes.readUint8(0), sameStart);
      sameStart.push(literal);
    }
    for (let offset = 0; offset < (inPieces ? bytes.length - SAMPLE_BYTES + 1 : this.#bulkStride); offset++) {
      const sample = bytes.readInt32LE(offset);
      // A run of one character would be compared with every other, from each of its places.
      if (offset >= this.#bulkStride && sample === bytes.readInt32LE(offset - 1)) continue;
      const hash = hashOf(sample);
      this.#hasSample[hash >>> 5] = (this.#hasSample[hash >>> 5] ?? 0) | (1 << hash);
      this.#next.push(this.#chains[chainOf(sample)] ?? 0);
      this.#samples.push(sample);
      this.#offsets.push(offset);
      this.#chains[chainOf(sample)] = this.#owners.push(literal) - 1;
    }
  }

  #matchesAt(text: Buffer, places: readonly number[], longOnly: boolean): Match<L>[] {
    const matches: Match<L>[] = [];
    for (const at of places) {
      const sample = text.readInt32LE(at);
      for (let entry = this.#chains[chainOf(sample)] ?? 0; entry !== 0; entry = this.#next[entry] ?? 0) {
        if (this.#samples[entry] !== sample) continue;
        const literal = this.#owners[entry];
        const offset = this.#offsets[entry] ?? 0;
        if (!literal || (longOnly && isTooShort(text, at, literal, offset))) continue;
        if (!isFound(matches, at, literal, offset)) matches.push(matchAround(text, at, literal, offset));
      }
    }
    return matches;
  }
}

function shortestOf({ bytes, shortest = bytes.length }: Literal, atLeast = 0): number {
  return Math.min(Math.max(shortest, atLeast), bytes.length);
}

function longestOf(literals: readonly Literal[]): number {
  return literals.reduce((most, { bytes }) => Math.max(most, bytes.length), 0);
}

/** Where to read a match that reaches a text's end: there, before a line break near it, and before a run of one character. */
function lastSamples(text: Buffer, longest: number): number[] {
  const last = text.length - SAMPLE_BYTES;
  let beforeRun = last;
  while (beforeRun > Math.max(0, last - longest) && text[beforeRun] === text[beforeRun + 1]) beforeRun--;
  const places = beforeRun < last ? [last, beforeRun] : [last];
  for (let at = Math.max(0, last - 1); at < text.length; at++) {
    if (text[at] === LF || text[at] === CR) places.push(at - SAMPLE_BYTES);
  }
  return places.filter((at) => at >= 0);
}

/** Most samples are alike by chance, and are dismissed here. */
function isTooShort(text: Buffer, at: number, literal: Literal, offset: number): boolean {
  const start = at - sharedBefore(text, at, literal.bytes, offset);
  const end = at + sharedAfter(text, at, literal.bytes, offset);
  return end - start < shortestOf(literal) && text[start - 1] !== LF && breakAt(text, end) === 0;
}

/** Whether one of the latest matches has this very sample. */
function isFound<L>(matches: readonly Match<L>[], at: number, literal: L, offset: number): boolean {
  for (let index = matches.length - 1, match = matches[index]; match && match.end > at; match = matches[--index]) {
    if (match.literal !== literal) continue;
    if (match.lines.some((line) => at < line.end && at - offset === line.start - line.offset)) return true;
  }
  return false;
}

/** The places whose four bytes may be a literal's. Nearly all of the time goes here, and four to a turn halve it. */
function candidates(text: Buffer, stride: number, hasSample: Int32Array): number[] {
  const view = new DataView(text.buffer, text.byteOffset, text.length);
  const bitsAt = (at: number): number => {
    const hash = hashOf(view.getInt32(at, true));
    return (hasSample[hash >>> 5] ?? 0) >> hash;
  };
  const last = text.length - SAMPLE_BYTES;
  const places: number[] = [];
  let at = 0;
  for (const lastTurn = last - 3 * stride; at <= lastTurn; at += 4 * stride) {
    if (((bitsAt(at) | bitsAt(at + stride) | bitsAt(at + 2 * stride) | bitsAt(at + 3 * stride)) & 1) === 0) continue;
    for (let place = at; place < at + 4 * stride; place += stride) if (bitsAt(place) & 1) places.push(place);
  }
  for (; at <= last; at += stride) if (bitsAt(at) & 1) places.push(at);
  return places;
}

/** Fibonacci hashing. */
function hashOf(sample: number): number {
  return Math.imul(sample, 0x9e3779b1) >>> (32 - HASH_BITS);
}

function chainOf(sample: number): number {
  return hashOf(sample) >>> (HASH_BITS - CHAIN_BITS);
}

/** Follows a literal both ways from a place. Another line counts if the literal fills it, or begins or ends in it. */
function matchAround<L extends Literal>(text: Buffer, at: number, literal: L, offset: number): Match<L> {
  const { bytes } = literal;
  const around = (place: number, within: number): Stretch => {
    const before = sharedBefore(text, place, bytes, within);
    return { start: place - before, end: place + sharedAfter(text, place, bytes, within), offset: within - before };
  };
  let first = around(at, offset);
  let last = first;
  const lines = [first];
  while (literal.shortest !== undefined && text[first.start - 1] === LF) {
    const line = around(first.start - (text[first.start - 2] === CR ? 2 : 1), first.offset);
    if (line.start === line.end || (line.offset > 0 && (text[line.start - 1] ?? LF) !== LF)) break;
    lines.unshift(line);
    first = line;
  }
  while (literal.shortest !== undefined && breakAt(text, last.end) > 0) {
    const line = around(last.end + breakAt(text, last.end), endOffset(last));
    const isFilled = line.end === text.length || breakAt(text, line.end) > 0;
    if (line.start === line.end || (endOffset(line) < bytes.length && !isFilled)) break;
    lines.push(line);
    last = line;
  }
  return {
    start: first.start,
    end: last.end,
    offset: first.offset,
    literal,
    lines,
    length: endOffset(last) - first.offset,
  };
}

/** A line's end holds a line back only after more than a few characters from the middle of a literal. */
function mayGoOn(text: Buffer, { literal, end, offset, length }: Match<Literal>): boolean {
  if (literal.shortest === undefined) return false;
  if (end === text.length) return true;
  const isAtBreak = end + (breakAt(text, end) || Number(text[end] === CR)) === text.length;
  return isAtBreak && offset + length < literal.bytes.length && (offset === 0 || length >= literal.shortest);
}

function endOffset({ start, end, offset }: Stretch): number {
  return offset + end - start;
}

/** The length of the line break at a place, or 0. */
function breakAt(text: Buffer, at: number): number {
  return text[at] === LF ? 1 : text[at] === CR && text[at + 1] === LF ? 2 : 0;
}

/** How many bytes are the same from a place in a text and from one in a literal. */
export function sharedAfter(text: Buffer, at: number, literal: Buffer, offset: number): number {
  const most = Math.min(text.length - at, literal.length - offset);
  let length = 0;
  while (length < most && text[at + length] === literal[offset + length]) length++;
  return length;
}

function sharedBefore(text: Buffer, at: number, literal: Buffer, offset: number): number {
  const most = Math.min(at, offset);
  let length = 0;
  while (length < most && text[at - length - 1] === literal[offset - length - 1]) length++;
  return length;
}
