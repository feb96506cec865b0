import { styleAttributes } from "../graph/attribute-names.js";

export type DrawingAttributes = Readonly<Record<string, string | undefined>>;

const TEXT_ATTRIBUTES = new Set(["label", "xlabel", "headlabel", "taillabel", "tooltip"]);
const LONGEST_TEXT = 600;
const LINE_WIDTH = 36;

/** Graphviz copies some values into the SVG unescaped. */
const PLAIN = /^[\w #.,:;/+-]{1,100}$/;
/** A size or a length in the hundreds can stall the layout. */
const HUGE = /(?<![\w#.])\d{3}|^[\d.]+e/i;

/** The author's own styling, without what is not safe to draw. */
export function authorStyle(attributes: DrawingAttributes): DrawingAttributes {
  return Object.fromEntries(
    Object.entries(attributes).filter(
      ([name, value = ""]) =>
        styleAttributes.has(name) && (TEXT_ATTRIBUTES.has(name) || (PLAIN.test(value) && !HUGE.test(value))),
    ),
  );
}

/** An attribute list. */
export function attributeList(attributes: DrawingAttributes): string {
  const written = Object.entries(attributes).flatMap(([name, value]) => {
    if (value === undefined || value === "") return [];
    return `${name}=${TEXT_ATTRIBUTES.has(name) ? quoteText(value) : quote(value)}`;
  });
  return `[${written.join(", ")}]`;
}

/** A name or a value in quotes, without the characters that XML forbids. */
export function quote(text: string): string {
  const escaped = text
    .toWellFormed()
    .replace(/[^\P{Cc}\n\t]|[\uFFFE\uFFFF]/gu, "\uFFFD")
    .replace(/["\\]/g, "\\$&")
    .replaceAll("&", "&amp;");
  return `"${escaped.replaceAll("\n", "\\n")}"`;
}

/** Breaks long lines between words. */
export function wrap(text: string): string {
  return text
    .slice(0, LONGEST_TEXT + 1)
    .replace(new RegExp(`(?=.{${LINE_WIDTH + 1}})(.{1,${LINE_WIDTH}}) `, "g"), "$1\n");
}

/** `\l` and `\r` keep their meaning, which is to end a line that is set to the left or the right. */
function quoteText(text: string): string {
  const shown = text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
  return quote(shown).replace(/\\\\([lr])/g, "\\$1");
}
