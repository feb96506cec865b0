import { withoutAttachments } from "@attractor/agent/internal";
import type { Canvas } from "../render/canvas.js";
import { harmless, harmlessOutput } from "../text/harmless.js";
import type { Style } from "../text/paint.js";
import { clip, hang, padEnd, widthOf } from "../text/width.js";

const ECHOED_ROWS = 12;

const TONES = {
  info: ["dim", "·"],
  success: ["green", "✓"],
  warning: ["yellow", "!"],
  error: ["red", "✗"],
} as const satisfies Record<string, readonly [Style, string]>;

type Tone = keyof typeof TONES;

/** What goes into the scrollback: blocks of rows with a blank one between them. */
export class Transcript {
  readonly canvas: Canvas;
  readonly #print: (rows: readonly string[]) => void;
  #lastGroup: unknown;

  constructor(canvas: Canvas, print: (rows: readonly string[]) => void) {
    this.canvas = canvas;
    this.#print = print;
  }

  /** Prints rows that are already harmless and wrapped. Blocks of one `group` that follow each other are not parted. */
  block(rows: readonly string[], group?: unknown): void {
    if (rows.length === 0) return;
    this.#print(this.continues(group) ? rows : ["", ...rows]);
    this.#lastGroup = group;
  }

  continues(group: unknown): boolean {
    return group !== undefined && group === this.#lastGroup;
  }

  say(tone: Tone, text: string): void {
    const { paint, width } = this.canvas;
    const [style, mark] = TONES[tone];
    const lines = harmlessOutput(text).split("\n");
    this.block(
      lines.flatMap((line, index) => hang(index === 0 ? `${paint(style, mark)} ` : "  ", line, width)),
      "remarks",
    );
  }

  /** What the user sent, or the start of it. */
  echo(text: string): void {
    const { paint, width } = this.canvas;
    const lines = withoutAttachments(text).trimEnd().split("\n");
    const rows = lines.slice(0, ECHOED_ROWS + 1).flatMap((line, index) => {
      const shown = harmless(line.slice(0, width * (ECHOED_ROWS + 1)).toWellFormed());
      return hang(index === 0 ? paint("cyan", "❯ ") : "  ", paint("bold", shown), width);
    });
    const size = lines.length > 1 ? `${lines.length} lines` : `${lines[0]?.length} characters`;
    const more = rows.length > ECHOED_ROWS ? [clip(paint("dim", `  … ${size} in all`), width)] : [];
    this.block([...rows.slice(0, ECHOED_ROWS), ...more]);
  }

  /** Terms with their explanations beside them, under a title. */
  list(title: string, entries: readonly (readonly [term: string, detail: string])[]): void {
    const { paint, width } = this.canvas;
    const column = Math.min(Math.max(...entries.map(([term]) => widthOf(term))), 28);
    const rows = entries.flatMap(([term, detail]) => {
      const lead = `  ${paint("cyan", padEnd(harmless(term), column))}  `;
      const isCramped = width - widthOf(lead) < 24;
      if (!isCramped) return hang(lead, harmless(detail), width);
      return [...hang("  ", paint("cyan", harmless(term)), width), ...hang("    ", harmless(detail), width)];
    });
    if (entries.length > 0) this.block([...hang("  ", paint("bold", title), width), ...rows]);
  }
}
