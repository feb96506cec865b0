import { Lexer } from "marked";
import { padEnd, widthOf, wrap } from "../text/width.js";
import type { Canvas } from "./canvas.js";
import { inlineMarkdown } from "./inline-markdown.js";

const GAP = "  ";
const MIN_COLUMN_WIDTH = 6;

/** A Markdown table in columns that fit the width. Undefined if the lines are no table, or cannot be made to fit. */
export function renderTable(lines: readonly string[], width: number, canvas: Canvas): string[] | undefined {
  const [table, ...others] = Lexer.lex(lines.map((line) => line.trim()).join("\n"));
  if (table?.type !== "table" || others.length > 0) return undefined;
  const cells: { text: string }[][] = [table.header, ...table.rows];
  const [header = [], ...body] = cells.map((row) => row.map(({ text }) => inlineMarkdown(text, canvas)));
  const widths = header.map((title, column) =>
    body.reduce((most, row) => Math.max(most, widthOf(row[column] ?? "")), widthOf(title)),
  );
  const total = (): number => widths.reduce((sum, each) => sum + each + GAP.length, -GAP.length);
  while (total() > width) {
    const widest = Math.max(...widths);
    if (widest <= MIN_COLUMN_WIDTH) return undefined;
    widths[widths.indexOf(widest)] = widest - 1;
  }

  function rowsOf(row: readonly string[]): string[] {
    const wrapped = widths.map((each, column) => wrap(row[column] ?? "", each));
    return Array.from({ length: Math.max(...wrapped.map(({ length }) => length)) }, (_, line) =>
      widths
        .map((each, column) => padEnd(wrapped[column]?.[line] ?? "", each))
        .join(GAP)
        .trimEnd(),
    );
  }
  return [
    ...rowsOf(header.map((title) => canvas.paint("bold", title))),
    canvas.paint("dim", widths.map((each) => "─".repeat(each)).join(GAP)),
    ...body.flatMap(rowsOf),
  ];
}
