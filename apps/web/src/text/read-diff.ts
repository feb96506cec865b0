import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";

export interface DiffLine {
  readonly kind: "added" | "removed" | "context" | "hunk";
  readonly text: string;
  /** In the new file; for a removed line, in the old one. */
  readonly number?: number;
}

export interface FileDiff {
  readonly path: string;
  readonly lines: readonly DiffLine[];
}

/** The files of a unified diff, with their lines numbered. A diff that is malformed is given as it stands. */
export function readDiff(diff: string): FileDiff[] {
  try {
    return parsePatch(diff).map((patch) => ({
      path: nameOf(patch.newFileName === "/dev/null" ? patch.oldFileName : patch.newFileName),
      lines: [...notesOn(patch), ...patch.hunks.flatMap(numbered)],
    }));
  } catch {
    return [{ path: "", lines: diff.split("\n").map((text) => ({ kind: "context", text })) }];
  }
}

function nameOf(header = ""): string {
  return header.replace(/^[ab]\//, "");
}

function notesOn({ isBinary, isRename, isDelete, oldFileName, oldMode, newMode }: StructuredPatch): DiffLine[] {
  const notes = [
    isRename && `renamed from ${nameOf(oldFileName)}`,
    isDelete && "deleted",
    oldMode && newMode && `new mode ${newMode}`,
    isBinary && "a binary file",
  ];
  return notes.flatMap((text) => (text ? { kind: "hunk", text } : []));
}

function numbered({ oldStart, oldLines, newStart, newLines, lines }: StructuredPatchHunk): DiffLine[] {
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  const heading: DiffLine = { kind: "hunk", text: `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@` };
  let [before, after] = [oldStart, newStart];
  const body = lines.flatMap((line): DiffLine | [] => {
    const text = line.slice(1);
    if (line.startsWith("\\")) return [];
    if (line.startsWith("-")) return { kind: "removed", text, number: before++ };
    if (line.startsWith("+")) return { kind: "added", text, number: after++ };
    before++;
    return { kind: "context", text, number: after++ };
  });
  return [heading, ...body];
}
