const PIECES_PER_JOIN = 256;

/**
 * Text that grows by many small pieces. With `+=` each piece would stay alive as a node of its own, for the garbage
 * collector to copy again and again.
 */
export class TextBuffer {
  last = "";
  #joined = "";
  #pieces: string[] = [];

  add(piece: string): void {
    this.last = piece;
    if (this.#pieces.push(piece) === PIECES_PER_JOIN) this.toString();
  }

  toString(): string {
    if (this.#pieces.length > 0) {
      this.#joined += this.#pieces.join("");
      this.#pieces = [];
    }
    return this.#joined;
  }
}
