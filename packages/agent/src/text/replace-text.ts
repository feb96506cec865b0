import { diffArrays } from "diff";
import { endingOf, splitLines, usualEnding, withEndings } from "./lines.js";
import { exactView, looseView, type TextView } from "./loose-text.js";

/** What `replaceText` did, or why it did nothing. Lines count from 1. */
type Replacement =
  | { status: "replaced"; text: string; count: number; loose: boolean }
  | { status: "ambiguous"; count: number; lines: number[] }
  | { status: "missing"; similarLine?: number };

const MAX_EDIT_LENGTH = 2000;
const MAX_LINES_NAMED = 10;

/**
 * Replaces text, and keeps every character outside the lines that differ. Line endings never hinder a match.
 * A loose match is tried only if there is no exact one.
 */
export function replaceText(text: string, oldText: string, newText: string, all: boolean): Replacement {
  for (const viewOf of oldText.trim() === "" ? [exactView] : [exactView, looseView]) {
    const view = viewOf(text);
    const wanted = viewOf(oldText).text;
    const starts = occurrences(view.text, wanted, all ? wanted.length : 1);
    if (starts.length === 0) continue;
    if (starts.length > 1 && !all) {
      const lines = starts.slice(0, MAX_LINES_NAMED).map((start) => lineAt(view, start));
      return { status: "ambiguous", count: starts.length, lines };
    }

    const rewrite = rewriter(oldText, newText, usualEnding(text));
    let result = "";
    let copied = 0;
    for (const start of starts) {
      const [from, to] = [view.originalIndex(start), view.originalIndex(start + wanted.length)];
      result += text.slice(copied, from) + rewrite(text.slice(from, to));
      copied = to;
    }
    return { status: "replaced", text: result + text.slice(copied), count: starts.length, loose: viewOf === looseView };
  }
  return { status: "missing", similarLine: similarLine(text, oldText) };
}

/** Makes the function that turns a matched piece into its replacement, reusing the lines that stay the same. */
function rewriter(oldText: string, newText: string, ending: string): (matched: string) => string {
  const oldLines = splitLines(withEndings(oldText, "\n"));
  const newLines = splitLines(withEndings(newText, "\n"));
  // Texts that differ only in their line endings can mean nothing but to change those.
  if (oldLines.join("") === newLines.join("")) return () => newText;
  const changes = diffArrays(oldLines, newLines, { maxEditLength: MAX_EDIT_LENGTH });

  return (matched) => {
    const original = splitLines(matched);
    const endings = new Set(original.map(endingOf).filter(Boolean));
    const [newEnding = ending] = endings.size === 1 ? endings : [];
    if (!changes) return withEndings(newText, newEnding);
    let position = 0;
    let result = "";
    for (const { added, removed, value } of changes) {
      if (added) result += withEndings(value.join(""), newEnding);
      else if (!removed) result += original.slice(position, position + value.length).join("");
      if (!added) position += value.length;
    }
    return result;
  };
}

function occurrences(text: string, wanted: string, step: number): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(wanted); at !== -1; at = text.indexOf(wanted, at + step)) starts.push(at);
  return starts;
}

function lineAt(view: TextView, index: number): number {
  return view.text.slice(0, index).split("\n").length;
}

/** The first line of the place where most lines equal those wanted, apart from their indentation. */
function similarLine(text: string, wanted: string): number | undefined {
  const offsets = new Map(splitLines(wanted).map((line, offset) => [line.trim(), offset]));
  offsets.delete("");
  const scores = new Map<number, number>();
  splitLines(text).forEach((line, index) => {
    const offset = offsets.get(line.trim());
    if (offset !== undefined) scores.set(index - offset, (scores.get(index - offset) ?? 0) + line.trim().length);
  });
  const [best] = [...scores].sort((a, b) => b[1] - a[1]);
  return best && Math.max(best[0], 0) + 1;
}
