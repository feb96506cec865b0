import { harmless } from "../text/harmless.js";
import { hang } from "../text/width.js";
import type { Canvas } from "./canvas.js";
import { highlight } from "./highlight.js";
import { inlineMarkdown } from "./inline-markdown.js";
import { renderTable } from "./table.js";

const MARGIN = "  ";
/** Longer lines of prose are tiring to read. */
const MAX_PROSE_WIDTH = 120;
/** How many earlier lines of a code block are looked at, to tell whether a line is within a string or a comment. */
const CODE_CONTEXT = 80;
const PREVIEW_LENGTH = 3000;
const PREVIEW_TABLE_ROWS = 30;

interface Fence {
  readonly mark: string;
  readonly language: string;
  context: string[];
}

/** Draws Markdown as it arrives. A line's look never depends on later text, except in a table, so it is drawn once. */
export class MarkdownStream {
  readonly #canvas: Canvas;
  #partial = "";
  #fence: Fence | undefined;
  #table: string[] = [];
  #hasBegun = false;
  #owesBlank = false;

  constructor(canvas: Canvas) {
    this.#canvas = canvas;
  }

  /** Takes more text, and gives the rows that are now finished. */
  write(text: string): string[] {
    const lines = text.split("\n");
    lines[0] = this.#partial + lines[0];
    this.#partial = lines.pop() ?? "";
    return lines.flatMap((line) => this.#finish(harmless(line.replace(/\r$/, ""))));
  }

  /** The rows that are not finished, as they look for now. */
  preview(): string[] {
    const partial = harmless(this.#partial.slice(-PREVIEW_LENGTH).toWellFormed());
    const isTable = !this.#fence && partial.trimStart().startsWith("|");
    const table = this.#tableRows(this.#table.slice(0, PREVIEW_TABLE_ROWS));
    const isMarkup = isTable || /^\s*[`~]*$|^\s*```/.test(partial);
    const rows = [...table, ...(isMarkup ? [] : this.#fence ? this.#code(partial, this.#fence) : this.#prose(partial))];
    return this.#owesBlank && rows.length > 0 ? ["", ...rows] : rows;
  }

  /** Gives the rows that were left. */
  end(): string[] {
    return [...(this.#partial ? this.write("\n") : []), ...this.#endTable()];
  }

  #finish(line: string): string[] {
    if (this.#fence) return this.#spaced(this.#finishCode(line, this.#fence));
    if (line.trimStart().startsWith("|")) {
      this.#table.push(line);
      return [];
    }
    const table = this.#endTable();
    const [, mark, language = ""] = /^\s*(`{3,}(?=[^`]*$)|~{3,})\s*([\w+#-]*)/.exec(line) ?? [];
    if (mark) this.#fence = { mark, language, context: [] };
    if (mark && !this.#canvas.hasColour) return [...table, ...this.#spaced([MARGIN + mark + language])];
    if (!mark && line.trim() !== "") return [...table, ...this.#spaced(this.#prose(line))];
    this.#owesBlank = this.#hasBegun;
    return table;
  }

  #finishCode(line: string, fence: Fence): string[] {
    const text = line.trim();
    if (text.startsWith(fence.mark) && /^(`+|~+)$/.test(text)) {
      this.#fence = undefined;
      this.#owesBlank = this.#canvas.hasColour;
      return this.#canvas.hasColour ? [] : [MARGIN + text];
    }
    const startsAfresh = fence.context.length > CODE_CONTEXT / 4 && fence.context.at(-1) === "" && /^\S/.test(line);
    if (startsAfresh || fence.context.length > CODE_CONTEXT) fence.context = [];
    const rows = this.#code(line, fence);
    fence.context.push(line);
    return rows;
  }

  #code(line: string, { context, language }: Fence): string[] {
    const { paint, width, hasColour } = this.#canvas;
    // What closes a docstring or a comment is added, because a grammar knows one only by its end.
    const code = [...context, line, language.startsWith("py") ? '"""' : "*/"].join("\n");
    const painted = hasColour ? (highlight(code, language, paint).at(-2) ?? line) : line;
    return hang(MARGIN + MARGIN, painted, width, { at: "characters" });
  }

  #prose(line: string): string[] {
    const { paint, hasColour } = this.#canvas;
    const width = Math.min(this.#canvas.width, MAX_PROSE_WIDTH);
    const inline = (text: string): string => inlineMarkdown(text, this.#canvas);
    if (/^\s*([-*_])(\s*\1){2,}\s*$/.test(line.slice(0, 200)))
      return [MARGIN + paint("dim", "─".repeat(Math.max(1, width - 4)))];

    const [lead = "", indent = "", mark = ""] = /^(\s*)(?:(#{1,6}|[-*+]|\d{1,9}[.)]|>)(?:\s+|$))?/.exec(line) ?? [];
    const [margin, rest] = [MARGIN + indent, inline(line.slice(lead.length))];
    if (mark.startsWith("#")) return hang(margin, hasColour ? paint("bold", paint("cyan", rest)) : line.trim(), width);
    if (mark === ">") return hang(margin + paint("dim", "│ "), rest, width, { hang: margin + paint("dim", "│ ") });
    return hang(mark ? `${margin}${paint("dim", /\d/.test(mark) ? mark : "•")} ` : margin, rest, width);
  }

  #tableRows(lines: readonly string[]): string[] {
    if (lines.length === 0) return [];
    const table = renderTable(lines, this.#canvas.width - MARGIN.length, this.#canvas);
    return table?.map((row) => MARGIN + row) ?? lines.flatMap((line) => this.#prose(line));
  }

  #endTable(): string[] {
    return this.#spaced(this.#tableRows(this.#table.splice(0)));
  }

  /** Blank lines are held back, so that there is never more than one, and none at either end. */
  #spaced(rows: string[]): string[] {
    if (rows.length === 0) return rows;
    const spaced = this.#owesBlank ? ["", ...rows] : rows;
    this.#owesBlank = false;
    this.#hasBegun = true;
    return spaced;
  }
}

export function renderMarkdown(text: string, canvas: Canvas): string[] {
  const stream = new MarkdownStream(canvas);
  return [...stream.write(text), ...stream.end()];
}
