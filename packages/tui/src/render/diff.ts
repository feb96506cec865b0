import { harmless } from "../text/harmless.js";
import type { Style } from "../text/paint.js";
import { hang } from "../text/width.js";
import type { Canvas } from "./canvas.js";

const MARGIN = "  ";
const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/** A unified diff with line numbers and colours. No line is cut short, since it may be shown for approval. */
export function renderDiff(diff: string, { paint, width }: Canvas): string[] {
  const rows: string[] = [];
  const add = (gutter: string, text: string, style?: Style): void => {
    const painted = style ? paint(style, text) : text;
    for (const row of hang(MARGIN + paint("dim", gutter), painted, width, { at: "characters" })) rows.push(row);
  };
  const before = { line: 0, left: 0 };
  const after = { line: 0, left: 0 };
  let oldName = "";
  let isFirstHunk = true;
  for (const line of withAllHeaders(harmless(diff)).replace(/\n$/, "").split("\n")) {
    const hunk = HUNK.exec(line);
    // Hunks are counted off, because a removed "-- x" looks like the start of a file.
    if ((before.left > 0 || after.left > 0) && !line.startsWith("\\")) {
      const sides = line.startsWith("+") ? [after] : line.startsWith("-") ? [before] : [after, before];
      const style = sides.length > 1 ? undefined : sides[0] === after ? "green" : "red";
      add(`${String(sides[0]?.line).padStart(4)} `, `${line.slice(0, 1)} ${line.slice(1)}`, style);
      for (const side of sides) Object.assign(side, { line: side.line + 1, left: side.left - 1 });
    } else if (hunk) {
      if (!isFirstHunk) add("   ⋮", "");
      isFirstHunk = false;
      Object.assign(before, { line: Number(hunk[1]), left: Number(hunk[2] ?? 1) });
      Object.assign(after, { line: Number(hunk[3]), left: Number(hunk[4] ?? 1) });
    } else if (line.startsWith("--- ")) oldName = fileName(line);
    else if (line.startsWith("+++ ")) {
      add("", heading(oldName, fileName(line)), "bold");
      isFirstHunk = true;
    } else if (!/^(diff --git|index |(new|deleted) file mode)/.test(line)) add("     ", line, "dim");
  }
  return rows;
}

/** Git gives no `---` and `+++` lines for a file that is empty or binary, or whose mode alone has changed. */
function withAllHeaders(diff: string): string {
  return diff
    .split(/^(?=diff --git )/m)
    .map((part) => {
      const name = /^diff --git ("?)a\/(.+)\1 \1b\/\2\1\n/.exec(part)?.[2];
      if (name === undefined || part.includes("\n+++ ")) return part;
      const side = (absence: string, prefix: string): string =>
        part.includes(`\n${absence} file mode`) ? "/dev/null" : prefix + name;
      return `--- ${side("new", "a/")}\n+++ ${side("deleted", "b/")}\n${part}`;
    })
    .join("");
}

function fileName(header: string): string {
  return header
    .slice(4)
    .replace(/^[ab]\//, "")
    .trimEnd();
}

function heading(oldName: string, newName: string): string {
  if (oldName === "/dev/null") return `${newName} (new)`;
  if (newName === "/dev/null") return `${oldName} (deleted)`;
  return oldName === newName ? newName : `${oldName} → ${newName}`;
}
