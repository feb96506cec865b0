import { harmless } from "../text/harmless.js";
import { expandTabs, graphemes, widthOf } from "../text/width.js";
import type { Draft } from "./draft.js";

/** Only this much on each side of the cursor is laid out, so that a huge draft is as quick as a small one. */
const REACH = 2500;

interface Cell {
  readonly index: number;
  readonly shown: string;
  readonly width: number;
}

/** The rows of a draft that are in view, and where the cursor is among them. */
interface DraftView {
  readonly rows: readonly string[];
  readonly cursor: { readonly row: number; readonly column: number };
}

export function viewDraft(draft: Draft, width: number, maxRows: number): DraftView {
  const rows = layOut(draft, width);
  const { row, column } = locate(rows, draft.cursor);
  const top = Math.max(0, Math.min(row - Math.floor(maxRows / 2), rows.length - maxRows));
  return {
    rows: rows.slice(top, top + maxRows).map((cells) => cells.map(({ shown }) => shown).join("")),
    cursor: { row: row - top, column },
  };
}

/** The draft with its cursor a row up or down. Undefined if there is no such row. */
export function moveVertically(draft: Draft, width: number, step: 1 | -1): Draft | undefined {
  const rows = layOut(draft, width);
  const { row, column } = locate(rows, draft.cursor);
  const cells = rows[row + step] ?? [];
  let reached = 0;
  const target = cells.find((cell) => {
    reached += cell.width;
    return reached > column;
  });
  const cursor = (target ?? cells.at(-1))?.index;
  return cursor === undefined ? undefined : { text: draft.text, cursor };
}

/** Each line ends in a cell that shows nothing, for the cursor to stand on. Rows break after a space if they can. */
function layOut({ text, cursor }: Draft, width: number): Cell[][] {
  const rows: Cell[][] = [];
  let row: Cell[] = [];
  let used = 0;
  let index = Math.max(0, cursor - REACH);
  for (const character of [...graphemes(text.slice(index, cursor + REACH)), "\n"]) {
    const endsLine = character.endsWith("\n");
    const shown = endsLine ? "" : expandTabs(harmless(character.toWellFormed()));
    const cell = { index, shown, width: endsLine ? 1 : widthOf(shown) };
    while (used > 0 && used + cell.width > width) {
      rows.push(row.splice(0, row.findLastIndex((other) => other.shown === " ") + 1 || row.length));
      used = widthOfCells(row);
    }
    row.push(cell);
    used += cell.width;
    index += character.length;
    if (!endsLine) continue;
    rows.push(row);
    row = [];
    used = 0;
  }
  return rows;
}

function locate(rows: readonly Cell[][], cursor: number): DraftView["cursor"] {
  const row = Math.max(
    0,
    rows.findLastIndex(([first]) => first !== undefined && first.index <= cursor),
  );
  return { row, column: widthOfCells(rows[row]?.filter(({ index }) => index < cursor) ?? []) };
}

function widthOfCells(cells: readonly Cell[]): number {
  return cells.reduce((sum, { width }) => sum + width, 0);
}
