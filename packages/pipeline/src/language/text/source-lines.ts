/** A place in a pipeline's source, counted from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

const EXCERPT_WIDTH = 120;

/** Finds positions and excerpts in a text, in a time that does not depend on how long its lines are. */
export class SourceLines {
  readonly #starts = [0];

  constructor(readonly text: string) {
    for (let end = text.indexOf("\n"); end !== -1; end = text.indexOf("\n", end + 1)) this.#starts.push(end + 1);
  }

  positionAt(offset: number): Position {
    let low = 0;
    let high = this.#starts.length - 1;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.#startOf(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - this.#startOf(low) + 1 };
  }

  offsetAt({ line, column }: Position): number {
    return this.#startOf(line - 1) + column - 1;
  }

  /** The position's line, cut to fit a terminal, and the position's column within what is left. */
  excerptAt({ line, column }: Position): { excerpt: string; excerptColumn: number } {
    const whole = this.text.slice(this.#startOf(line - 1), this.#startOf(line) - 1);
    const from = whole.length > EXCERPT_WIDTH && column > EXCERPT_WIDTH * 0.75 ? column - EXCERPT_WIDTH / 3 : 0;
    const before = from > 0 ? "…" : "";
    const after = whole.length > from + EXCERPT_WIDTH ? "…" : "";
    return {
      excerpt: (before + whole.slice(from, from + EXCERPT_WIDTH) + after).toWellFormed(),
      excerptColumn: column - from + before.length,
    };
  }

  #startOf(index: number): number {
    return this.#starts[index] ?? this.text.length + 1;
  }
}
