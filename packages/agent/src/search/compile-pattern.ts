import { messageOf } from "../environment/system-error.js";

const WORD = String.raw`\p{Alphabetic}\p{M}\p{Nd}\p{Pc}`;
const [AFTER_WORD, BEFORE_WORD] = [`(?<=[${WORD}])`, `(?=[${WORD}])`];
const [AFTER_OTHER, BEFORE_OTHER] = [`(?<![${WORD}])`, `(?![${WORD}])`];

/** ripgrep's escapes, where JavaScript lacks them or knows only ASCII. */
const ESCAPES = new Map([
  ["\\w", `[${WORD}]`],
  ["\\W", `[^${WORD}]`],
  ["\\d", "\\p{Nd}"],
  ["\\D", "\\P{Nd}"],
  ["\\b", `(?:${AFTER_WORD}${BEFORE_OTHER}|${AFTER_OTHER}${BEFORE_WORD})`],
  ["\\B", `(?:${AFTER_WORD}${BEFORE_WORD}|${AFTER_OTHER}${BEFORE_OTHER})`],
  ["\\<", AFTER_OTHER + BEFORE_WORD],
  ["\\>", AFTER_WORD + BEFORE_OTHER],
  ["\\A", "^"],
  ["\\z", "$"],
]);

const POSIX_CLASSES = new Map([
  ["alnum", "0-9A-Za-z"],
  ["alpha", "A-Za-z"],
  ["blank", " \\t"],
  ["digit", "0-9"],
  ["lower", "a-z"],
  ["print", " -~"],
  ["punct", "!-/:-@\\[-`{-~"],
  ["space", " \\t-\\r"],
  ["upper", "A-Z"],
  ["word", "\\w"],
  ["xdigit", "0-9A-Fa-f"],
]);

const ESCAPE = String.raw`\\[pPxu]\{[^}]*\}|\\[pP][A-Z]|\\.`;
const TOKEN = new RegExp(
  String.raw`${ESCAPE}|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\{\d+(?:,\d*)?\}|\(\?P<|[{}\]]`,
  "gsu",
);
const CLASS_TOKEN = new RegExp(String.raw`${ESCAPE}|\[:(\w+):\]|\]`, "gsu");

/** Compiles a pattern in ripgrep's syntax, with JavaScript's look-around and back references as well. */
export function compilePattern(pattern: string, caseInsensitive: boolean): RegExp {
  const [inlineFlags = "", letters = ""] = /^\(\?([imsu]+)\)/.exec(pattern) ?? [];
  const source = pattern.slice(inlineFlags.length).replace(TOKEN, translate);
  try {
    return new RegExp(source, caseInsensitive || letters.includes("i") ? "isu" : "su");
  } catch (error) {
    const problem = messageOf(error).split(": ").at(-1);
    throw new Error(`Invalid regex ${pattern}: ${problem}. Put a backslash before ( [ . * + ? to match them as text.`);
  }
}

function translate(token: string): string {
  if (token.startsWith("\\")) return ESCAPES.get(token) ?? translateEscape(token);
  if (token === "(?P<") return "(?<";
  if (token.length === 1) return `\\${token}`;
  if (token.startsWith("{")) return token;
  const members = token.slice(1, -1).replace(CLASS_TOKEN, (member, posixName: string | undefined) => {
    if (posixName) return POSIX_CLASSES.get(posixName) ?? member;
    if (member === "\\w") return WORD;
    return member === "]" ? "\\]" : translateEscape(member);
  });
  // A dash after a class such as \w can only be meant as itself.
  return `[${members.replace(/(\\[dsDSW]|\\p\{\w+\})-/g, "$1\\-")}]`;
}

function translateEscape(token: string): string {
  if (/^\\[^A-Za-z0-9]$/u.test(token)) return `\\u{${token.codePointAt(1)?.toString(16)}}`;
  if (token.startsWith("\\x{")) return `\\u${token.slice(2)}`;
  const [, letter, name] = /^\\([pP])\{?(\w+)\}?$/.exec(token) ?? [];
  if (!name) return token;
  return isProperty(name) ? `\\${letter}{${name}}` : `\\${letter}{Script=${name}}`;
}

function isProperty(name: string): boolean {
  try {
    return Boolean(new RegExp(`\\p{${name}}`, "u"));
  } catch {
    return false;
  }
}
