import { BEGIN_FRAME, END_FRAME, SHOW_CURSOR, WRAP_OFF, WRAP_ON } from "../text/paint.js";
import type { Frame, Surface } from "./screen.js";

/** With wrapping off, a row that the terminal measures differently still takes one row. */
const ENTER = `\x1b[?1049h${WRAP_OFF}`;
const LEAVE = `${WRAP_ON}\x1b[?1049l${SHOW_CURSOR}`;

/** Draws on the terminal's alternate screen, so that the window is as it was afterwards. Only changed rows are sent. */
export class FullScreen implements Surface {
  readonly #output: NodeJS.WriteStream;
  #printed: string[] = [];
  #isEntered = false;
  #shown: { readonly size: string; readonly rows: readonly string[]; readonly place: string } | undefined;

  constructor(output: NodeJS.WriteStream) {
    this.#output = output;
  }

  get room(): number {
    return this.#output.rows || 24;
  }

  /** The rows are written when the terminal is given back. */
  print(rows: readonly string[]): void {
    this.#printed.push(...rows);
  }

  draw({ rows: given, cursor }: Frame): void {
    const size = `${this.#output.columns}x${this.room}`;
    const before = this.#shown?.size === size ? this.#shown : undefined;
    const rows = Array.from({ length: this.room }, (_, index) => given[index] ?? "");
    const changes = rows.map((row, index) => (row === before?.rows[index] ? "" : `\x1b[${index + 1}H\x1b[2K${row}`));
    const place = cursor ? `\x1b[${cursor.row + 1};${cursor.column + 1}H${SHOW_CURSOR}` : "";
    if (!changes.some(Boolean) && place === before?.place) return;
    this.#output.write(`${this.#isEntered ? "" : ENTER}${BEGIN_FRAME}${changes.join("")}${place}${END_FRAME}`);
    this.#isEntered = true;
    this.#shown = { size, rows, place };
  }

  release(): void {
    const printed = this.#printed.map((row) => `${row}\r\n`).join("");
    this.#output.write(`${this.#isEntered ? LEAVE : ""}${printed}`);
    this.#printed = [];
    this.#isEntered = false;
    this.clear();
  }

  clear(): void {
    this.#shown = undefined;
  }
}
