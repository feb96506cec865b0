import { harmless } from "./harmless.js";

const STYLES = {
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  strikethrough: [9, 29],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  blue: [34, 39],
  magenta: [35, 39],
  cyan: [36, 39],
} as const;

/** A colour or a weight. Colours are the terminal's own, so they suit its palette. */
export type Style = keyof typeof STYLES;

/** Gives text a style. The text must already be harmless, and the result is written to the stream directly. */
export type Paint = (style: Style, text: string) => string;

/** Paints only for a terminal that has colours, and honours `NO_COLOR`. */
export function painterFor(stream: NodeJS.WriteStream): Paint {
  if (!stream.isTTY || !stream.hasColors()) return (_style, text) => text;
  return (style, text) => `\x1b[${STYLES[style][0]}m${text}\x1b[${STYLES[style][1]}m`;
}

/** Between these two the terminal shows nothing of what is drawn, and the cursor is hidden. */
export const BEGIN_FRAME = "\x1b[?2026h\x1b[?25l";
export const END_FRAME = "\x1b[?2026l";
export const SHOW_CURSOR = "\x1b[?25h";
export const WRAP_OFF = "\x1b[?7l";
export const WRAP_ON = "\x1b[?7h";

const DIFF_STYLES: Readonly<Record<string, Style>> = { "+": "green", "-": "red", "@": "cyan", d: "bold" };

/** A unified diff as it is written, in colour. */
export function paintedDiff(diff: string, paint: Paint): string {
  return harmless(diff).replace(/^.+$/gm, (line) => {
    const style = DIFF_STYLES[line.charAt(0)];
    return style ? paint(style, line) : line;
  });
}
