import { harmless } from "../text/harmless.js";
import type { Paint, Style } from "../text/paint.js";

const STYLES: Readonly<Record<string, Style>> = { "+": "green", "-": "red", "@": "cyan", d: "bold" };

/** A unified diff as it is written, in colour. */
export function paintedDiff(diff: string, paint: Paint): string {
  return harmless(diff).replace(/^.+$/gm, (line) => {
    const style = STYLES[line.charAt(0)];
    return style ? paint(style, line) : line;
  });
}
