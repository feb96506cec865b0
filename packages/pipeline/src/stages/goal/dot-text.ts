import { normalizeText } from "../../language/text/decode-text.js";

/** An attribute that is empty is left out. A number or a boolean is written bare. */
export type DotAttributes = Readonly<Record<string, string | number | boolean | undefined>>;

/** The value of a variable is never searched for more, which makes one the only escape that holds for any text. */
const ESCAPES = [
  { name: "dollar", character: "$" },
  { name: "brace", character: "{" },
  { name: "at", character: "@" },
] as const;

const MEANINGFUL = /\$(?=[A-Za-z_{$])|\{(?=\{)|^@/g;
const WORD = /^[A-Za-z_]\w*$/;
const KEYWORD = /^(digraph|graph|subgraph|node|edge|strict)$/i;
const LINE_WIDTH = 110;

/** Text for an attribute that is expanded, written so that none of it names a variable or a file. */
export function literal(text: string): string {
  const escapeOf = (found: string): string => `\${${ESCAPES.find(({ character }) => character === found)?.name}}`;
  return plainText(text).replace(MEANINGFUL, escapeOf);
}

/** The graph attributes that declare the variables which `literal` has used in this text. */
export function escapeVariables(dot: string): DotAttributes {
  const used = ESCAPES.filter(({ name }) => dot.includes(`\${${name}}`));
  return Object.fromEntries(used.map(({ name, character }) => [`var.${name}`, character]));
}

/** An id or a value, in quotes unless it is a plain word. */
export function dotValue(text: string): string {
  return WORD.test(text) && !KEYWORD.test(text) ? text : `"${text.replace(/["\\]/g, "\\$&")}"`;
}

export function assignments(attributes: DotAttributes): string[] {
  return Object.entries(attributes).flatMap(([name, value = ""]) =>
    value === "" ? [] : `${name}=${typeof value === "string" ? dotValue(value) : value}`,
  );
}

/** A node's statement: on one line if that is short, and otherwise with a line for each attribute. */
export function nodeStatement(id: string, attributes: DotAttributes): string {
  const written = assignments(attributes);
  const line = `  ${dotValue(id)} [${written.join(", ")}]`;
  if (line.length <= LINE_WIDTH && !line.includes("\n")) return line;
  return [`  ${dotValue(id)} [`, ...written.map((each) => `    ${each}`), "  ]"].join("\n");
}

/** A duration in the largest unit that it is a whole number of. */
export function durationText(ms: number): string {
  const [unit = "ms", size = 1] =
    Object.entries({ h: 3_600_000, m: 60_000, s: 1000 }).find(([, each]) => ms % each === 0) ?? [];
  return `${ms / size}${unit}`;
}

/** Characters that a terminal or a page would hide or obey, so that a person would not read what is there. */
const UNSEEN = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** A text as it is both shown and written to a pipeline. */
export function plainText(text: string): string {
  return normalizeText(text).toWellFormed().replace(UNSEEN, "").trim();
}
