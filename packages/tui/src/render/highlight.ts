import { refractor } from "refractor";
import { harmless } from "../text/harmless.js";
import type { Paint, Style } from "../text/paint.js";
import { hang } from "../text/width.js";
import type { Canvas } from "./canvas.js";

type Token = ReturnType<typeof refractor.highlight>["children"][number];

/** Past this a grammar's regular expressions may take longer than a frame. */
const MAX_LENGTH = 50_000;
const MAX_LINE_LENGTH = 1000;

const ALIASES = new Map(
  Object.entries({ tsx: "ts", jsx: "js", mjs: "js", cjs: "js", zsh: "sh", toml: "ini", rs: "rust" }),
);

const STYLES = new Map<string, Style>([
  ...stylesFor("dim", "comment prolog doctype coord"),
  ...stylesFor("green", "string char attr-value regex inserted"),
  ...stylesFor("magenta", "keyword atrule important"),
  ...stylesFor("yellow", "number boolean constant symbol decorator"),
  ...stylesFor("blue", "function tag selector key"),
  ...stylesFor("cyan", "class-name builtin property attr-name variable"),
  ...stylesFor("red", "deleted"),
]);

function stylesFor(style: Style, tokens: string): [string, Style][] {
  return tokens.split(" ").map((token) => [token, style]);
}

/** Harmless code as painted lines. A language that is not known is left as it is. */
export function highlight(code: string, language: string, paint: Paint): string[] {
  const grammar = ALIASES.get(language.toLowerCase()) ?? language.toLowerCase();
  const lines = code.split("\n");
  const isTooLong = code.length > MAX_LENGTH || lines.some(({ length }) => length > MAX_LINE_LENGTH);
  if (isTooLong || !refractor.listLanguages().includes(grammar)) return lines;

  function painted(token: Token, outer: Style | undefined): string {
    if (token.type === "text")
      return outer ? token.value.replace(/[^\n]+/g, (part) => paint(outer, part)) : token.value;
    if (token.type !== "element") return "";
    const own = [token.properties.className].flat().flatMap((name) => STYLES.get(String(name)) ?? []);
    return token.children.map((child) => painted(child, own[0] ?? outer)).join("");
  }
  const { children } = refractor.highlight(code, grammar);
  return children
    .map((token) => painted(token, undefined))
    .join("")
    .split("\n");
}

const AROUND = 2;

/** Code with line numbers. With `pointAt`, only the lines around that one, which is marked. */
export function renderListing(code: string, language: string, { paint, width }: Canvas, pointAt?: number): string[] {
  const lines = highlight(harmless(code).replace(/\n$/, ""), language, paint);
  const digits = String(lines.length).length;
  return lines.flatMap((line, index) => {
    const number = index + 1;
    if (pointAt !== undefined && Math.abs(number - pointAt) > AROUND) return [];
    const label = String(number).padStart(digits);
    const gutter = number === pointAt ? paint("red", `  ❯ ${label}  `) : paint("dim", `    ${label}  `);
    return hang(gutter, line, width, { at: "characters" });
  });
}
