export interface DiffLine {
  readonly kind: "added" | "removed" | "context" | "hunk";
  readonly text: string;
  /** In the new file; for a removed line, in the old one. */
  readonly number?: number;
}

export interface FileDiff {
  path: string;
  readonly lines: DiffLine[];
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const GIT_HEADER = /^diff --git .* "?b\/(.*?)"?$/;
const NAME = /^(?:---|\+\+\+) "?(?:[ab]\/)?([^\t]*?)"?(?:\t.*)?$/;
const WORTH_SHOWING = /^(Binary files|rename from|new mode|deleted file)/;

/** The files of a unified diff. A hunk's counts say where it ends, so a line such as `--- x` inside one is its text. */
export function readDiff(diff: string): FileDiff[] {
  const files: FileDiff[] = [];
  const left = { old: 0, new: 0 };
  const next = { old: 0, new: 0 };
  let isNamedByGit = false;
  const take = (side: "old" | "new"): number => {
    left[side] -= 1;
    return next[side]++;
  };

  for (const line of diff.split("\n")) {
    const file = files.at(-1);
    if (file && (left.old > 0 || left.new > 0)) {
      const text = line.slice(1);
      if (line.startsWith("+")) file.lines.push({ kind: "added", text, number: take("new") });
      else if (line.startsWith("-")) file.lines.push({ kind: "removed", text, number: take("old") });
      else if (!line.startsWith("\\")) {
        take("old");
        file.lines.push({ kind: "context", text, number: take("new") });
      }
      continue;
    }
    const [hunk, oldStart, oldCount = 1, newStart, newCount = 1] = HUNK.exec(line) ?? [];
    const gitPath = GIT_HEADER.exec(line)?.[1];
    const name = NAME.exec(line)?.[1];
    if (gitPath !== undefined) {
      files.push({ path: gitPath, lines: [] });
      isNamedByGit = true;
    } else if (name !== undefined) {
      if (line.startsWith("-") && !isNamedByGit) files.push({ path: name, lines: [] });
      else if (file && line.startsWith("+") && name !== "/dev/null") file.path = name;
    } else if (hunk) {
      if (!file) files.push({ path: "", lines: [] });
      isNamedByGit = false;
      Object.assign(left, { old: Number(oldCount), new: Number(newCount) });
      Object.assign(next, { old: Number(oldStart), new: Number(newStart) });
      files.at(-1)?.lines.push({ kind: "hunk", text: line });
    } else if (WORTH_SHOWING.test(line)) file?.lines.push({ kind: "hunk", text: line });
  }
  return files;
}
