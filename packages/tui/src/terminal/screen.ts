import { BEGIN_FRAME, END_FRAME, SHOW_CURSOR, WRAP_OFF, WRAP_ON } from "../text/paint.js";
import { widthOf } from "../text/width.js";

/** The rows at the bottom that are drawn again and again. Without a cursor, the terminal's own is hidden. */
export interface Frame {
  readonly rows: readonly string[];
  readonly cursor?: { readonly row: number; readonly column: number };
}

/** Where frames are drawn. */
export type Surface = Pick<Screen, "room" | "print" | "draw" | "release" | "clear">;

const NOTHING: Frame = { rows: [] };

/** Writes finished rows once, into the terminal's own scrollback, with a live region below them. */
export class Screen {
  readonly #output: NodeJS.WriteStream;
  #finished: string[] = [];
  #shown = NOTHING;
  #shownWidth = 0;

  constructor(output: NodeJS.WriteStream) {
    this.#output = output;
  }

  /** The most rows that a frame may have. */
  get room(): number {
    return Math.max(1, (this.#output.rows || 24) - 1);
  }

  /** Adds rows to the scrollback, with the next frame. */
  print(rows: readonly string[]): void {
    for (const row of rows) this.#finished.push(row);
  }

  draw(whole: Frame): void {
    const frame = fit(whole, this.room);
    const width = this.#output.columns || 80;
    const isSame = width === this.#shownWidth && JSON.stringify(frame) === JSON.stringify(this.#shown);
    if (isSame && this.#finished.length === 0) return;

    const { rows, cursor } = frame;
    const finished = this.#finished.map((row) => `\x1b[K${row}\r\n`).join("");
    // With wrapping off, a row that the terminal measures differently still takes one row, so the count stays right.
    const live = `${WRAP_OFF}${rows.map((row, index) => `${index === rows.length - 1 ? "\x1b[J" : "\x1b[K"}${row}`).join("\r\n") || "\x1b[J"}${WRAP_ON}`;
    const place = cursor ? `${up(rows.length - 1 - cursor.row)}\x1b[${cursor.column + 1}G` : "\r";
    const reveal = cursor || rows.length === 0 ? SHOW_CURSOR : "";
    this.#output.write(
      `${BEGIN_FRAME}\r${up(this.#rowsAboveCursor(width))}${finished}${live}${place}${reveal}${END_FRAME}`,
    );
    this.#finished = [];
    this.#shown = frame;
    this.#shownWidth = width;
  }

  /** Writes what is finished and removes the live region, leaving the terminal to someone else. */
  release(): void {
    this.draw(NOTHING);
  }

  /** Blanks the window. The scrollback is kept. */
  clear(): void {
    this.release();
    this.#output.write("\x1b[H\x1b[2J");
  }

  /** A window that has become narrower has folded the rows that no longer fit. */
  #rowsAboveCursor(width: number): number {
    const { rows, cursor = { row: rows.length - 1, column: 0 } } = this.#shown;
    if (width >= this.#shownWidth) return cursor.row;
    const folded = rows.slice(0, cursor.row).map((row) => Math.max(1, Math.ceil(widthOf(row) / width)));
    return folded.reduce((sum, count) => sum + count, 0);
  }
}

function up(rows: number): string {
  return rows > 0 ? `\x1b[${rows}A` : "";
}

/** The bottom of a frame that is too tall, or else the part with the cursor. */
function fit({ rows, cursor }: Frame, room: number): Frame {
  const top = Math.max(0, Math.min(rows.length - room, cursor?.row ?? Infinity));
  return { rows: rows.slice(top, top + room), cursor: cursor && { ...cursor, row: cursor.row - top } };
}
