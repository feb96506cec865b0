import type { Key } from "../input/keys.js";

/** How many rows a key moves, down being positive. Undefined if it is no key for that. */
export function stepOf({ name, text }: Key, height: number): number | undefined {
  const page = Math.max(1, height - 1);
  // A key that is held down may come several times in one piece.
  if (text && /^(j+|k+)$/.test(text)) return text.startsWith("j") ? text.length : -text.length;
  const steps = new Map([
    ...Object.entries({ up: -1, down: 1, pageup: -page, pagedown: page, " ": page }),
    ...Object.entries({ home: -Infinity, end: Infinity, g: -Infinity, G: Infinity }),
  ]);
  return steps.get(text ?? name);
}

/** A window on rows that may grow. One that was moved to their end stays there. */
export class Scroll {
  #top: number;
  #length = 0;
  height = 1;

  constructor(start: "top" | "end") {
    this.#top = start === "top" ? 0 : Infinity;
  }

  get isAtEnd(): boolean {
    return this.#top >= this.#lastTop;
  }

  /** Such as `21–40 of 95`. Empty if all is in view. */
  get place(): string {
    const first = this.#first;
    return this.#lastTop === 0 ? "" : `${first + 1}–${first + this.height} of ${this.#length}`;
  }

  view<Row>(rows: readonly Row[], height: number): Row[] {
    this.#length = rows.length;
    this.height = Math.max(1, height);
    return rows.slice(this.#first, this.#first + this.height);
  }

  move(step: number): void {
    const top = Math.max(0, this.#first + step);
    this.#top = top >= this.#lastTop ? Infinity : top;
  }

  /** Moves no further than is needed to show a row. */
  reveal(row: number): void {
    this.#top = Math.min(row, Math.max(this.#first, row - this.height + 1));
  }

  get #first(): number {
    return Math.min(this.#top, this.#lastTop);
  }

  get #lastTop(): number {
    return Math.max(0, this.#length - this.height);
  }
}
