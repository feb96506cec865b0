// The entries of `protect`, and how a model is told of them.

/** The project's tests as the run found them, and what decides how they run. */
export const TESTS = "@tests";
/** The same as the stage finds them, so with those that earlier stages added. */
export const ALL_TESTS = "@all-tests";

/** One list for each node that binds a stage. A list frees nothing that another protects. */
export type ProtectLists = readonly (readonly string[])[];

export function namesTests(entry: string): boolean {
  return [TESTS, ALL_TESTS].includes(entry.replace(/^!/, ""));
}

/** As in `.gitignore`: a folder covers what is in it, and a name without a slash counts at any depth. */
export function patternsOf(glob: string): string[] {
  const trimmed = glob.replace(/\/$/, "");
  const pattern = trimmed.includes("/") ? trimmed.replace(/^\.?\//, "") : `**/${trimmed}`;
  return [pattern, `${pattern}/**`];
}

/** The part of a stage's prompt that says what it may not change. It is empty if there is nothing. */
export function protectionSection(lists: ProtectLists): string {
  const parts = lists.map(describeList).filter(Boolean);
  if (parts.length === 0) return "";
  const heading =
    "## Protected files\nA change to any of these is undone, and fails this stage. If the task needs one, report fail and say why.";
  return [heading, ...new Set(parts)].join("\n");
}

function describeList(entries: readonly string[]): string {
  const firstProtecting = entries.findIndex((entry) => !entry.startsWith("!"));
  const lines = entries.slice(Math.max(0, firstProtecting)).map(describeEntry);
  const isVoid = entries.every(
    (entry) => entry.startsWith("!") || entries.lastIndexOf(`!${entry}`) > entries.lastIndexOf(entry),
  );
  return isVoid ? "" : [...new Set(lines.toReversed())].reverse().join("\n");
}

function describeEntry(entry: string): string {
  if (entry.startsWith("!"))
    return `- But free to change: ${namesTests(entry) ? "tests and their settings" : entry.slice(1)}`;
  if (!namesTests(entry)) return `- ${entry} (no such file may be added or deleted either)`;
  const which = entry === TESTS ? "that the project had before this run" : "that the project has now";
  return `- The tests ${which}, with their helpers, fixtures and snapshots, and what decides how they run: test scripts and the runner's settings, also in a new file such as a conftest.py. You may add dependencies and new test files. To an existing test file or module you may add whole new test cases, with their imports and top-level helper functions, and nothing else: no hook, and no line or table row inside an existing case.`;
}
