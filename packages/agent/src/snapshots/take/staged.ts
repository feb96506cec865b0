// What a repository's index has that its HEAD has not. Once the working file has changed again, it is nowhere else.
import { type Git, orNothing } from "../../git/git.js";
import { foldersAbove, type RawText } from "../../git/raw-text.js";
import { EMPTY_TREE } from "../store/trees.js";

/** The folder below `.git` in which a snapshot has the staged paths. */
export const INDEX = "index/";

/** Two versions of a path, each as `MODE ID STAGE`. The mode 000000 stands for no file. */
export interface StagedPath {
  readonly committed: string;
  /** A path with conflicts has a line for each side. */
  readonly staged: string;
}

const DIFFERENCE = /:(\d+) (\d+) (\w+) (\w+) (\w)\0([^\0]*)\0/g;

/** By their paths from the top of the repository. Undefined if git cannot read the index. */
export async function stagedPaths(git: Git): Promise<Map<RawText, StagedPath> | undefined> {
  const options = ["--cached", "--raw", "-z", "--ignore-submodules=none", "--ita-invisible-in-index"];
  const compare = (tree: string) => orNothing(git.bytes(["diff-index", ...options, tree, "--"]));
  const listing = (await compare("HEAD")) ?? (await compare(EMPTY_TREE));
  if (!listing) return undefined;
  const rows = [...listing.toString("latin1").matchAll(DIFFERENCE)];
  const conflicts = rows.some((row) => row[5] === "U") ? await conflictsIn(git) : undefined;
  const paths = new Map<RawText, StagedPath>();
  for (const [, oldMode, mode, oldId, id, , path = ""] of rows)
    paths.set(path, { committed: `${oldMode} ${oldId} 0`, staged: conflicts?.get(path) ?? `${mode} ${id} 0` });
  return withoutDisplaced(paths);
}

/** The objects that a staged version names. */
export function objectsOf(staged: string): string[] {
  return staged.match(/(?<=^1[02]\d{4} )\w+/gm) ?? [];
}

/** Whether a path of a snapshot is that of something staged. */
export function isStagedPath(path: string): boolean {
  return /(^|\/)\.git\/index\//.test(path);
}

async function conflictsIn(git: Git): Promise<Map<RawText, string>> {
  const sides = new Map<RawText, string>();
  for (const field of await git.fields(["ls-files", "-z", "--unmerged"])) {
    const [side, path] = [field.slice(0, field.indexOf("\t")), field.slice(field.indexOf("\t") + 1)];
    sides.set(path, sides.has(path) ? `${sides.get(path)}\n${side}` : side);
  }
  return sides;
}

/** A tree cannot have both `a` and `a/b`. Staging either removes the other, so that removal goes without saying. */
function withoutDisplaced(paths: Map<RawText, StagedPath>): Map<RawText, StagedPath> {
  const files = new Set([...paths].flatMap(([path, { staged }]) => (staged.startsWith("0") ? [] : path)));
  const folders = new Set([...files].flatMap(foldersAbove));
  const isDisplaced = (path: RawText): boolean =>
    !files.has(path) && (folders.has(path) || foldersAbove(path).some((folder) => files.has(folder)));
  return new Map([...paths].filter(([path]) => !isDisplaced(path)));
}
