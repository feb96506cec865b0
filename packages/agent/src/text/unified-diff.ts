import { parsePatch, structuredPatch } from "diff";

/** A file's name and text on one side of a change. */
interface DiffSide {
  path: string;
  text: string;
}

const CONTEXT_LINES = 3;
/** Past this many changed lines, finding the shortest diff takes too long, and the file is shown as replaced. */
const MAX_EDIT_LENGTH = 1500;

/** A unified diff. A missing side is a file that is created or deleted. */
export function unifiedDiff(before: DiffSide | undefined, after: DiffSide | undefined): string {
  const [oldText, newText] = [before?.text ?? "", after?.text ?? ""];
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_EDIT_LENGTH };
  const shortest = before && after && structuredPatch("", "", oldText, newText, "", "", options);
  const hunks = shortest?.hunks ?? [replacement(oldText, newText)];
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  const body = hunks
    .filter(({ lines }) => lines.length > 0)
    .flatMap((hunk) => [
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
      hunk.lines.join("\n"),
    ]);
  return `${[`--- ${label("a", before)}`, `+++ ${label("b", after)}`, ...body].join("\n")}\n`.toWellFormed();
}

function label(prefix: string, side: DiffSide | undefined): string {
  if (!side) return "/dev/null";
  return side.path.startsWith("/") ? side.path : `${prefix}/${side.path}`;
}

interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: string[];
}

function replacement(oldText: string, newText: string): Hunk {
  const [removed, added] = [marked("-", oldText), marked("+", newText)];
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: removed.concat(added) };
}

function marked(sign: string, text: string): string[] {
  const lines = text.split("\n");
  const unfinished = lines.pop();
  if (unfinished) lines.push(`${unfinished}\n\\ No newline at end of file`);
  return lines.map((line) => sign + line);
}

/** One hunk of a diff, as the text before and after. A new file has no text before. */
interface ChangedPassage {
  readonly path: string;
  /** Its first changed line, in the new text. */
  readonly line: number;
  readonly before: string | undefined;
  readonly after: string;
}

/**
 * Reads what `unifiedDiff` wrote. Undefined if passages cannot tell the whole change: a file is moved, deleted or empty,
 * or the lines do not add up because a mask stands for several.
 */
export function changedPassages(diff: string): ChangedPassage[] | undefined {
  let files: ReturnType<typeof parsePatch>;
  try {
    files = parsePatch(diff);
  } catch {
    return undefined;
  }
  const passages: ChangedPassage[] = [];
  for (const { oldFileName = "", newFileName = "", hunks } of files) {
    const path = newFileName.replace(/^b\//, "");
    const isNew = oldFileName === "/dev/null";
    if (hunks.length === 0 || !(isNew || oldFileName.replace(/^a\//, "") === path)) return undefined;
    for (const { newStart, lines } of hunks) {
      const line = Math.max(1, newStart + lines.findIndex((each) => !each.startsWith(" ")));
      passages.push({ path, line, before: isNew ? undefined : sideOf(lines, "-"), after: sideOf(lines, "+") });
    }
  }
  return passages;
}

function sideOf(lines: readonly string[], sign: "-" | "+"): string {
  const textOf = (line: string, index: number): string =>
    line.slice(1) + (lines[index + 1]?.startsWith("\\") ? "" : "\n");
  return lines
    .map((line, index) => (line.startsWith(sign) || line.startsWith(" ") ? textOf(line, index) : ""))
    .join("");
}
