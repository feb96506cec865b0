import { Lexer, type MarkedToken, type Token } from "marked";
import type { Canvas } from "./canvas.js";

/** Emphasis takes quadratic time to match in the worst case. */
const MAX_LENGTH = 5000;

/** One harmless line of Markdown, painted. Without colour its marks are kept, since nothing else would show them. */
export function inlineMarkdown(line: string, canvas: Canvas): string {
  return canvas.hasColour && line.length <= MAX_LENGTH ? painted(Lexer.lexInline(line), canvas) : line;
}

function painted(tokens: readonly Token[], canvas: Canvas): string {
  return tokens
    .map((token, index) =>
      isBuiltIn(token) && !isArithmetic(token, tokens[index - 1]) ? paintedToken(token, canvas) : token.raw,
    )
    .join("");
}

/** To Markdown, the stars of 2*3*4 and of x**2+y**2 are emphasis. Without them the line would say something else. */
function isArithmetic({ type }: Token, before: Token | undefined): boolean {
  return (type === "em" || type === "strong") && /[\w)\]]$/.test(before?.raw ?? "");
}

/** Without extensions there are no other tokens. */
function isBuiltIn(token: Token): token is MarkedToken {
  return token.type !== "extension";
}

function paintedToken(token: MarkedToken, canvas: Canvas): string {
  const { paint } = canvas;
  switch (token.type) {
    case "strong":
      // In talk about code, __init__ is a name.
      return token.raw.startsWith("_") ? token.raw : paint("bold", painted(token.tokens, canvas));
    case "em":
      return paint("italic", painted(token.tokens, canvas));
    case "del":
      return token.raw.startsWith("~~") ? paint("strikethrough", painted(token.tokens, canvas)) : token.raw;
    case "codespan":
      return paint("cyan", token.text);
    case "escape":
      return token.text;
    case "link": {
      // The address is always shown, so that a link cannot pass for another.
      const address = token.href.endsWith(token.text) ? "" : paint("dim", ` (${token.href})`);
      return paint("underline", painted(token.tokens, canvas)) + address;
    }
    default:
      return token.raw;
  }
}
