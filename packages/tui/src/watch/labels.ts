import type { Canvas } from "../render/canvas.js";
import { harmlessLine } from "../text/harmless.js";
import { clip, widthOf } from "../text/width.js";
import { MARKS } from "../views/stage-text.js";

/** No window is wider, so the rest of a text need not be looked at. */
const LINE_LENGTH = 1000;

export function statusLabel(status: keyof typeof MARKS, { paint }: Canvas): string {
  const [style, mark] = MARKS[status];
  const label = paint(style, `${mark} ${status}`);
  return status === "waiting" ? paint("bold", label) : label;
}

/** The start of anybody's text, as one harmless line. */
export function oneLine(text: string): string {
  return harmlessLine(text.slice(0, LINE_LENGTH));
}

/** A line across the window, with a note at its right. */
export function rule(note: string, { paint, width }: Canvas): string {
  const end = note ? clip(` ${note} ─`, width) : "";
  return paint("dim", "─".repeat(width - widthOf(end)) + end);
}
