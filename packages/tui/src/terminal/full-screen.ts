import type { Frame, Surface } from "./screen.js";

/** With wrapping off, a row that the terminal measures differently still takes one row. */
const ENTER = "\x1b[?1049h\x1b[?7l";
const LEAVE = "\x1b[?7h\x1b[?1049l\x1b[?25h";
const BEGIN = "\x1b[?2026h\x1b[?25l";
const END = "\x1b[?2026l";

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
    const place = cursor ? `\x1b[${cursor.row + 1};${cursor.column + 1}H\x1b[?25h` : "";
    if (!changes.some(Boolean) && place === before?.place) return;
    this.#output.write(`${this.#isEntered ? "" : ENTER}${BEGIN}${changes.join("")}${place}${END}`);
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
