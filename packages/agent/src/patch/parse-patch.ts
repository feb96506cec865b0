/** One line of a hunk. */
interface HunkLine {
  kind: "context" | "remove" | "add";
  text: string;
}

/** One change to a file, and the hints for finding its place. */
export interface Hunk {
  /** The text after each `@@`: lines that come before the change, outermost first. */
  hints: string[];
  lines: HunkLine[];
  atEnd: boolean;
}

/** What a patch does to one file. */
export type PatchOperation =
  | { kind: "add"; path: string; lines: string[] }
  | { kind: "delete"; path: string }
  | { kind: "update"; path: string; moveTo?: string; hunks: Hunk[] };

const HEADER = /^\*\*\* (Add|Delete|Update) File:\s*(\S.*)$/;
const MOVE = /^\*\*\* Move to:\s*(\S.*)$/;
const LINE_KINDS = new Map<string, HunkLine["kind"]>([
  [" ", "context"],
  ["", "context"],
  ["-", "remove"],
  ["+", "add"],
]);

/** Parses a patch in the v4a format. Markers may be padded, and a fence or here-document around it is ignored. */
export function parsePatch(patch: string): PatchOperation[] {
  const lines = patch.toWellFormed().split(/\r?\n/);
  const begin = lines.findIndex((line) => line.trim() === "*** Begin Patch");
  const end = lines.findLastIndex((line) => line.trim() === "*** End Patch");
  if (begin === -1) throw new Error('A patch starts with the line "*** Begin Patch".');
  if (end < begin) throw new Error('The patch has no "*** End Patch" line. If it was cut off, send smaller patches.');
  const stray = [...lines.slice(0, begin), ...lines.slice(end + 1)].find((line) => HEADER.test(line));
  if (stray) throw new Error(`"${stray}" stands outside "*** Begin Patch" and "*** End Patch".`);

  const operations: PatchOperation[] = [];
  const emptyGaps = gapsIn(lines, (line) => line === "");
  const blankGaps = gapsIn(lines, (line) => line.trim() === "");
  for (let index = begin + 1; index < end; index++) {
    const line = lines[index] ?? "";
    const current = operations.at(-1);
    // Inside a hunk a leading space means context, even if the rest of the line looks like a header.
    const inHunk = current?.kind === "update" && current.hunks.length > 0;
    const [, verb, path = ""] = HEADER.exec(inHunk ? line.trimEnd() : line.trim()) ?? [];
    // In an update, a line of one space is context.
    const isGap = (current?.kind === "update" ? emptyGaps : blankGaps).has(index);
    if (verb === "Add") operations.push({ kind: "add", path, lines: [] });
    else if (verb === "Delete") operations.push({ kind: "delete", path });
    else if (verb === "Update") operations.push({ kind: "update", path, hunks: [] });
    else if (!isGap) {
      const expected = extend(current, line);
      if (expected) throw new Error(`Line ${index + 1} of the patch is "${line}", but ${expected}.`);
    }
  }

  if (operations.length === 0) throw new Error("The patch is empty.");
  for (const operation of operations) {
    if (operation.kind !== "update") continue;
    const { hunks, moveTo, path } = operation;
    if (hunks.some((hunk) => hunk.lines.length === 0) || (hunks.length === 0 && !moveTo)) {
      throw new Error(`The update of ${path} has a hunk with no lines.`);
    }
  }
  return operations;
}

/** Empty lines that only set one part of the patch off from the next are not content. */
function gapsIn(lines: string[], isEmpty: (line: string) => boolean): Set<number> {
  const gaps = new Set<number>();
  let partFollows = false;
  for (const [index, line] of [...lines.entries()].reverse()) {
    if (!isEmpty(line)) partFollows = /^(\s*\*\*\* (?!End of File)|@@)/.test(line);
    else if (partFollows) gaps.add(index);
  }
  return gaps;
}

/** Adds a line to the operation being read, or says what was expected in its place. */
function extend(operation: PatchOperation | undefined, line: string): string | undefined {
  if (!operation || operation.kind === "delete") {
    return 'a file must be named first, by "*** Add File: ", "*** Update File: " or "*** Delete File: "';
  }
  if (line.trimEnd() === "*** End of File" && operation.kind === "add") return undefined;
  if (operation.kind === "add") {
    if (line !== "" && !line.startsWith("+")) return 'each line of a new file starts with "+"';
    operation.lines.push(line.slice(1));
    return undefined;
  }

  let hunk = operation.hunks.at(-1);
  const moveTo = hunk ? undefined : MOVE.exec(line.trim())?.[1];
  if (moveTo) operation.moveTo = moveTo;
  if (moveTo || (!hunk && line === "")) return undefined;
  if (!hunk || (line.startsWith("@@") && hunk.lines.length > 0)) {
    hunk = { hints: [], lines: [], atEnd: false };
    operation.hunks.push(hunk);
  }

  const kind = LINE_KINDS.get(line.slice(0, 1));
  if (kind) hunk.lines.push({ kind, text: line.slice(1) });
  else if (line.trimEnd() === "*** End of File") hunk.atEnd = true;
  else if (line.startsWith("@@")) {
    // Models sometimes add the line ranges of a unified diff, which mean nothing here.
    const hint = line.replace(/^@@(\s*-\d+(,\d+)? \+\d+(,\d+)? @@)?/, "").trim();
    if (hint && hint !== "@@") hunk.hints.push(hint);
  } else return 'each line of a hunk starts with a space, "-" or "+"';
  return undefined;
}
