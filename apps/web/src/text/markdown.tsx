import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { createElement, Fragment, memo, type ReactNode } from "react";
import { revealed } from "../ui/format.js";
import "./text.css";

/** Parsing can take time that grows with the square of the length. */
const LONGEST_PARSED = 20_000;
const DEEPEST = 12;

/** A model's text, set as Markdown. Its HTML, links and images are shown as they were written, and do nothing. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const plain = revealed(text);
  const tokens = plain.length <= LONGEST_PARSED && tokensOf(plain);
  return tokens ? <div className="markdown">{all(tokens, 0)}</div> : <p className="prose">{plain}</p>;
});

function tokensOf(text: string): Token[] | undefined {
  try {
    return Lexer.lex(text, { gfm: true, breaks: true });
  } catch {
    // Thousands of nested quotes overflow the lexer's stack.
    return undefined;
  }
}

/** Given one by one, children need no keys. */
function element(tag: string | typeof Fragment, children: readonly ReactNode[], props: object = {}): ReactNode {
  return createElement(tag, props, ...children);
}

function all(tokens: readonly Token[], depth: number): ReactNode {
  return element(
    Fragment,
    tokens.map((token) => (depth < DEEPEST && isBuiltIn(token) ? one(token, depth + 1) : token.raw)),
  );
}

/** The lexer has no extensions, so it makes no others. */
function isBuiltIn(token: Token): token is MarkedToken {
  return typeof token.type === "string";
}

function one(token: MarkedToken, depth: number): ReactNode {
  switch (token.type) {
    case "paragraph":
      return <p>{all(token.tokens, depth)}</p>;
    case "heading":
      return <p className="markdown-heading">{all(token.tokens, depth)}</p>;
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return element(token.type, [all(token.tokens, depth)]);
    case "list": {
      const items = token.items.map((item) => element("li", [all(item.tokens, depth)]));
      return token.ordered ? element("ol", items, { start: token.start }) : element("ul", items);
    }
    case "table":
      return table(token, depth);
    case "code":
      return <pre className="output">{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "text":
      return token.tokens ? all(token.tokens, depth) : token.raw;
    case "escape":
      return token.text;
    case "br":
    case "hr":
      return element(token.type, []);
    case "space":
      return null;
    default:
      return <span className="prose">{token.raw}</span>;
  }
}

function table({ header, rows }: Tokens.Table, depth: number): ReactNode {
  const row = (tag: string, cells: Tokens.TableCell[]): ReactNode =>
    element(
      "tr",
      cells.map(({ tokens }) => element(tag, [all(tokens, depth)])),
    );
  const body = rows.map((cells) => row("td", cells));
  return element("table", [element("thead", [row("th", header)]), element("tbody", body)]);
}
