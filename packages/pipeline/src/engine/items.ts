// How a context value becomes the items of a `for_each`, and how a branch's context holds its item.
import { prefixesOf } from "../language/graph/for-each.js";
import { asText, type Context, contextValue, ITEM_NAMES_KEY, itemNames } from "./context.js";

/** One entry of a list. */
export interface Item {
  readonly value: unknown;
  /** Its name for people: one short line, like no other in its list. */
  readonly label: string;
}

const LABEL_LENGTH = 80;
const LABEL_FIELDS = ["label", "name", "title", "path", "file", "id"];

/** How a list of strings, objects, lists or numbers begins, and a file such as `[id].js` or `[[...slug]].js` does not. */
const OPENS_AN_ARRAY = /^\[(\s*\[)*(\s*["'{]|[ \t]*([\r\n]|$)|\s*(-?[\d.]+|true|false|null)\s*(,|$))/;
const ONE_FENCED_BLOCK = /^```\w*\r?\n((?:(?!```).)*)```$/s;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** How git prints a path that has a quote, a backslash, a control character or a byte beyond ASCII. */
const QUOTED_PATH = /^"(?=.*\\)((?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*)"$/;
const ESCAPED: Readonly<Record<string, string>> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };
/** The byte order mark of UTF-16, read as UTF-8. */
const UTF16_MARK = "\uFFFD\uFFFD";

/** The values of the list under a key, or why it holds none. */
export function readList(context: Context, key: string): { values: readonly unknown[] } | { problem: string } {
  const value = valueAt(context, key);
  if (value === undefined || value === null) return { problem: `for_each names ${key}, which was never set` };
  if (Array.isArray(value)) return { values: value };

  const whole = asText(value).replace(/^\uFEFF/, "");
  if (whole.startsWith(UTF16_MARK)) return { problem: `${key} holds UTF-16 text. Save the list as UTF-8` };
  const text = ONE_FENCED_BLOCK.exec(whole.trim())?.[1] ?? whole;
  const { parsed, error } = parseJson(text);
  if (Array.isArray(parsed)) return { values: parsed };
  if (OPENS_AN_ARRAY.test(text.trim())) return { problem: `${key} holds a broken JSON array: ${error}` };
  const lines = linesOf(text).filter((line) => line.trim() !== "");
  // An object on one line may be all that a command such as `jq -c '.[]'` found.
  if (!isObject(value) && !(isObject(parsed) && lines.length > 1)) return { values: lines };
  const field = Object.entries(isObject(parsed) ? parsed : {}).find(([, held]) => Array.isArray(held))?.[0];
  const advice = field === undefined ? "" : `. Its list is for_each="context.${key}.${field}"`;
  return { problem: `${key} holds a JSON object, and not a list${advice}` };
}

export function labelled(values: readonly unknown[]): Item[] {
  const taken = new Set<string>();
  const repeats = new Map<string, number>();
  return values.map((value) => {
    const name = nameOf(value);
    let label = name;
    while (taken.has(label)) {
      const count = (repeats.get(name) ?? 1) + 1;
      repeats.set(name, count);
      label = `${name} (${count})`;
    }
    taken.add(label);
    return { value, label };
  });
}

/** Gives a context an item under this name, in place of whatever had the name or one below it. */
export function bindItem(context: Map<string, unknown>, name: string, value: unknown): void {
  for (const key of context.keys()) if (key.startsWith(`${name}.`)) context.delete(key);
  context.set(ITEM_NAMES_KEY, [...itemNames(context).filter((other) => other !== name), name]);
  context.set(name, value);
  if (typeof value !== "string") return;
  for (const [field, held] of Object.entries(fieldsOf(value) ?? {})) context.set(`${name}.${field}`, held);
}

/** The items of the branches that a context is in, outermost first, each with its name. */
export function boundItems(context: Context): [name: string, value: unknown][] {
  return itemNames(context).map((name) => [name, context.get(name)]);
}

/** What `$name` stands for, if it names an item or a field of one. A field that an object lacks is empty. */
export function itemText(context: Context, name: string): string | undefined {
  const [root = ""] = name.split(".", 1);
  if (!itemNames(context).includes(root)) return undefined;
  const value = contextValue(context, name);
  if (value !== undefined) return asText(value);
  // In `$item.bak`, what follows an item without fields is text.
  return fieldsOf(contextValue(context, name.slice(0, name.lastIndexOf(".")))) && "";
}

/** The fields of an object, or of a line that is one in JSON. */
export function fieldsOf(value: unknown): Readonly<Record<string, unknown>> | undefined {
  const held = typeof value === "string" ? parseJson(value).parsed : value;
  return isObject(held) ? held : undefined;
}

/** Unlike a condition's key, this one also reaches into JSON that is held as text, as a stage's output is. */
function valueAt(context: Context, key: string): unknown {
  const holder = prefixesOf(key).find((prefix) => context.has(prefix));
  if (holder === undefined || holder === key) return context.get(key);
  const held = context.get(holder);
  return contextValue(new Map([[holder, fieldsOf(held) ?? held]]), key);
}

/** What `git ls-files -z` and `find -print0` print is exact. Each of several files that were joined may begin with a mark. */
function linesOf(text: string): string[] {
  if (text.includes("\0")) return text.split("\0");
  return text.split(/\r?\n\uFEFF?|\r$/).map(unquotePath);
}

function unquotePath(line: string): string {
  const quoted = QUOTED_PATH.exec(line)?.[1];
  if (quoted === undefined) return line;
  return quoted.replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_, octal: string | undefined, letter: string) => {
    if (octal === undefined) return ESCAPED[letter] ?? letter;
    const bytes = Uint8Array.from(octal.slice(1).split("\\"), (digits) => Number.parseInt(digits, 8));
    return new TextDecoder().decode(bytes);
  });
}

/** A whole number that is too large to be held exactly, as an id may be, is kept as its digits. */
function parseJson(text: string): { parsed?: unknown; error?: string } {
  if (!/^\s*[[{]/.test(text)) return {};
  const exact = (token: string): string =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
  try {
    const parsed: unknown = JSON.parse(text);
    return { parsed: /\d{16}/.test(text) ? JSON.parse(text.replace(STRING_OR_NUMBER, exact)) : parsed };
  } catch (error) {
    return { error: error instanceof Error ? error.message : String(error) };
  }
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function nameOf(value: unknown): string {
  const fields = fieldsOf(value);
  const named = fields && LABEL_FIELDS.map((field) => asText(fields[field])).find(Boolean);
  const line = (named ?? asText(value)).replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ").trim() || "(empty)";
  if (line.length <= LABEL_LENGTH) return line;
  return `${line.slice(0, LABEL_LENGTH / 2 - 3)}...${line.slice(-LABEL_LENGTH / 2)}`.toWellFormed();
}
