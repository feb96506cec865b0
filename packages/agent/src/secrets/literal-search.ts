/** Something to look for. */
export interface Literal {
  readonly bytes: Buffer;
}

/** How many bytes are read at a time, and so the shortest literal. */
export const SAMPLE_BYTES = 4;
const MAX_STRIDE = 32;

/**
 * Finds many literals at once, at a cost that does not grow with their number. It reads four bytes at each stride of
 * the text, a stride being so short that no literal fits between two readings, and compares only where those four
 * stand near the start of a literal.
 */
export class LiteralSearch<L extends Literal> {
  readonly #stride: number;
  readonly #longest: number;
  readonly #hasSample = new Uint8Array(2 ** 18);
  readonly #bySample = new Map<number, { literal: L; offset: number }[]>();
  readonly #byFirstByte = new Map<number, L[]>();

  constructor(literals: readonly L[]) {
    this.#stride = literals.reduce((least, { bytes }) => Math.min(least, bytes.length - SAMPLE_BYTES + 1), MAX_STRIDE);
    this.#longest = literals.reduce((most, { bytes }) => Math.max(most, bytes.length), 0);
    for (const literal of literals) {
      append(this.#byFirstByte, literal.bytes.readUint8(0), literal);
      for (let offset = 0; offset < this.#stride; offset++) {
        const sample = literal.bytes.readInt32LE(offset);
        this.#hasSample[slotOf(sample)] = 1;
        append(this.#bySample, sample, { literal, offset });
      }
    }
  }

  /** Every place where a literal stands, those that overlap too, in no particular order. */
  findIn(text: Buffer): { literal: L; start: number }[] {
    const found: { literal: L; start: number }[] = [];
    if (this.#longest === 0) return found;
    for (const at of candidates(text, this.#stride, this.#hasSample)) {
      for (const { literal, offset } of this.#bySample.get(text.readInt32LE(at)) ?? []) {
        const start = at - offset;
        if (sharedLength(text, start, literal.bytes) === literal.bytes.length) found.push({ literal, start });
      }
    }
    return found;
  }

  /** Where the longest end of a text begins that is the start of a literal, or a whole one. Else the text's length. */
  unfinishedAt(text: Buffer): number {
    for (let start = Math.max(0, text.length - this.#longest); start < text.length; start++) {
      const literals = this.#byFirstByte.get(text[start] ?? 0);
      if (literals?.some(({ bytes }) => start + sharedLength(text, start, bytes) === text.length)) return start;
    }
    return text.length;
  }
}

/** The places whose four bytes may be a literal's. Nearly all of the time goes here, and four to a turn halve it. */
function candidates(text: Buffer, stride: number, hasSample: Uint8Array): number[] {
  const view = new DataView(text.buffer, text.byteOffset, text.length);
  const flagAt = (at: number): number => hasSample[slotOf(view.getInt32(at, true))] ?? 0;
  const last = text.length - SAMPLE_BYTES;
  const places: number[] = [];
  let at = 0;
  for (const lastTurn = last - 3 * stride; at <= lastTurn; at += 4 * stride) {
    if ((flagAt(at) | flagAt(at + stride) | flagAt(at + 2 * stride) | flagAt(at + 3 * stride)) === 0) continue;
    for (let place = at; place < at + 4 * stride; place += stride) if (flagAt(place) !== 0) places.push(place);
  }
  for (; at <= last; at += stride) if (flagAt(at) !== 0) places.push(at);
  return places;
}

/** Fibonacci hashing, to 18 bits. */
function slotOf(sample: number): number {
  return Math.imul(sample, 0x9e3779b1) >>> 14;
}

function sharedLength(text: Buffer, start: number, literal: Buffer): number {
  let length = 0;
  while (length < literal.length && text[start + length] === literal[length]) length++;
  return length;
}

function append<T>(lists: Map<number, T[]>, key: number, item: T): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
