const DELTAS_PER_JOIN = 256;

/**
 * Text that grows by many small deltas. With `+=` each would stay alive as a node of its own, for the garbage collector
 * to copy again and again.
 */
export class TextBuffer {
  #joined = "";
  /** The first `#count` are not joined yet. The list is used again, so that it need not grow again. */
  readonly #deltas = [""];
  #count = 0;

  get lastCharacter(): string {
    return (this.#deltas[this.#count - 1] ?? this.#joined).slice(-1);
  }

  add(delta: string): void {
    if (this.#count === DELTAS_PER_JOIN) this.toString();
    this.#deltas[this.#count++] = delta;
  }

  toString(): string {
    this.#joined += this.#deltas.slice(0, this.#count).join("");
    this.#count = 0;
    return this.#joined;
  }
}
