// Work of the user's that a run or a session found and threw away, as `git clean`, `git reset --hard` and `git stash drop` do.
import { existsSync } from "node:fs";
import { readFile, readlink } from "node:fs/promises";
import { join } from "node:path";
import { Git, orNothing } from "../git/git.js";
import { fromRaw } from "../git/raw-text.js";
import type { Snapshots } from "../snapshots/snapshots.js";
import type { Interval } from "../snapshots/store/intervals.js";

/** The snapshots of some work, and where it was done. */
interface Start {
  readonly snapshots: Snapshots;
  /** The snapshot that has a path as the work found it. */
  snapshotOf(path: string): Promise<string>;
  readonly cwd: string;
  readonly git: Git;
}

/** The paths of the files, uncommitted edits, stashes and branches that are still gone, and that git does not have. */
export async function discardedWork(
  snapshots: Snapshots,
  intervals: readonly Interval[],
  cwd: string,
): Promise<string[]> {
  const [first] = intervals;
  if (!first || !existsSync(cwd)) return [];
  const start = {
    snapshots,
    snapshotOf: firstFinder(snapshots, intervals, first.before),
    cwd,
    git: new Git(cwd, process.env),
  };
  const changes = (await snapshots.netChanges(intervals)).filter(({ path }) => !path.endsWith("/"));
  const files = changes.filter(({ category }) => category === "source" || category === "ignored");
  const deleted = files.filter(({ kind }) => kind === "deleted");
  const edited = files.filter(({ kind, category }) => kind !== "added" && category === "source");
  const added = files.filter(({ kind }) => kind === "added");
  const refs = changes.filter(({ kind, path }) => kind === "deleted" && /^\.git\/(refs|stash)\//.test(path));
  const gone = await lostFiles(start, pathsOf(deleted), pathsOf(edited));
  return [...(await notMoved(start, gone, pathsOf(added))), ...(await lostRefs(start, pathsOf(refs)))].toSorted();
}

/** The user may edit between two intervals, so it is the one from before the first interval that changed the path. */
function firstFinder(snapshots: Snapshots, intervals: readonly Interval[], fallback: string): Start["snapshotOf"] {
  const found = new Map<string, string>();
  const unread = intervals.toReversed();
  return async (wanted) => {
    while (!found.has(wanted)) {
      const interval = unread.pop();
      if (!interval) break;
      for (const { path } of await snapshots.changes(interval.before, interval.after))
        if (!found.has(path)) found.set(path, interval.before);
    }
    return found.get(wanted) ?? fallback;
  };
}

async function notMoved({ snapshots, snapshotOf }: Start, gone: string[], added: readonly string[]): Promise<string[]> {
  if (gone.length === 0 || added.length === 0) return gone;
  const now = await snapshots.take();
  const contents = new Set<string | undefined>();
  for (const path of added) contents.add(await snapshots.objectAt(now, path));
  const lost: string[] = [];
  for (const path of gone) {
    const content = await snapshots.objectAt(await snapshotOf(path), path);
    if (content === undefined || !contents.has(content)) lost.push(path);
  }
  return lost;
}

async function lostFiles(start: Start, deleted: readonly string[], edited: readonly string[]): Promise<string[]> {
  if (deleted.length + edited.length === 0) return [];
  const { snapshots, snapshotOf, cwd, git } = start;
  const listing = (await orNothing(git.fields(["ls-tree", "-rz", "HEAD"]))) ?? [];
  const inHead = new Map(listing.map((row) => [fromRaw(row.slice(row.indexOf("\t") + 1)), row.split(/[ \t]/)[2]]));

  // By path, what would show in the history that git has it: any version of a file, or that very version of an edit.
  const lost = new Map<string, string>();
  for (const path of deleted) if (!inHead.has(path) && !existsSync(join(cwd, path))) lost.set(path, path);
  for (const path of edited) {
    const committed = inHead.get(path);
    const found = committed && (await snapshots.objectAt(await snapshotOf(path), path));
    if (found && found !== committed && (await areEditsGone(start, path, committed))) lost.set(path, found);
  }
  if (lost.size === 0) return [];

  const log = ["log", "--all", "--stdin", "--relative", "--format=", "--raw", "--no-abbrev", "-m", "-z"];
  const input = Buffer.from(["--", ...lost.keys(), ""].join("\n"));
  const fields = (await orNothing(git.fields(["--literal-pathspecs", ...log], { input }))) ?? [];
  const inHistory = new Set(fields.flatMap((field) => [fromRaw(field), ...(field.match(/\b[\da-f]{40}\b/g) ?? [])]));
  return [...lost].flatMap(([path, sign]) => (inHistory.has(sign) ? [] : path));
}

/** Work that builds on uncommitted lines changes some of them. Where none is left, they were thrown away. */
async function areEditsGone({ snapshots, snapshotOf, cwd, git }: Start, path: string, blob: string): Promise<boolean> {
  const committed = linesOf(await orNothing(git.text(["cat-file", "blob", blob])));
  const uncommitted = [...linesOf(await snapshots.read(await snapshotOf(path), path))].filter(
    (line) => !committed.has(line),
  );
  const now = linesOf(await textAt(join(cwd, path)));
  return uncommitted.length > 0 && !uncommitted.some((line) => now.has(line));
}

/** Those that led to commits to which no other does. */
async function lostRefs({ snapshots, snapshotOf, git }: Start, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const stashes = (await orNothing(git.text(["rev-list", "--walk-reflogs", "refs/stash", "--"])))?.split("\n") ?? [];
  const lost: string[] = [];
  for (const path of paths) {
    const id = await snapshots.objectAt(await snapshotOf(path), path);
    if (!id || stashes.includes(id)) continue;
    if ((await orNothing(git.text(["rev-list", "--max-count=1", id, "--not", "--all", "--"]))) !== "") lost.push(path);
  }
  return lost;
}

/** As a snapshot has it: of a link, its target. */
function textAt(file: string): Promise<string | undefined> {
  return readlink(file)
    .catch(() => readFile(file, "utf8"))
    .catch(() => undefined);
}

function linesOf(text = ""): Set<string> {
  return new Set(text.split("\n").flatMap((line) => line.trim() || []));
}

function pathsOf(changes: readonly { readonly path: string }[]): string[] {
  return changes.map(({ path }) => path);
}
