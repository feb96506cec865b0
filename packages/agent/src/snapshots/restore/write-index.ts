// Brings a repository's index in line with a restore: it follows HEAD, and then gets what is to be staged.
import { join } from "node:path";
import { asFields, type Git, type GitOptions, orNothing } from "../../git/git.js";
import type { RawText } from "../../git/raw-text.js";
import type { ObjectStore } from "../store/object-store.js";
import { EMPTY_TREE } from "../store/trees.js";
import { type StagedPath, stagedPaths } from "../take/staged.js";

export interface IndexUpdate {
  /** The trees of `HEAD` before and after the restore, where it has one. */
  readonly oldTree: string | undefined;
  readonly newTree: string | undefined;
  /** All that is to differ from `HEAD`. */
  readonly staged: ReadonlyMap<RawText, string>;
}

/** What need not change keeps its flags and times, so that a sparse checkout stays one and git reads no file again. */
export async function writeIndex(git: Git, store: ObjectStore, update: IndexUpdate): Promise<void> {
  const { oldTree, newTree = EMPTY_TREE, staged } = update;
  // With the real work tree, git would run the repository's filters on files that are as new as the index.
  const cwd = join(store.folder, "scratch");
  const elsewhere: GitOptions = { cwd, env: { GIT_WORK_TREE: cwd } };
  if (oldTree && oldTree !== newTree) await orNothing(git.text(["read-tree", "-m", "-i", oldTree, newTree], elsewhere));
  // Unstaging a file that stood in a folder's place brings the folder's files to light, so it takes two passes.
  for (let pass = 0; pass < 2; pass++) {
    const present = await stagedPaths(git);
    if (!present) await git.text(["read-tree", newTree]);
    const lines = instructions(present ?? new Map(), staged);
    if (lines.length === 0) return;
    await git.text(["update-index", "-z", "--index-info"], { ...elsewhere, input: asFields(lines) });
  }
}

function instructions(present: ReadonlyMap<RawText, StagedPath>, wanted: IndexUpdate["staged"]): RawText[] {
  const set = (path: RawText, version: string): RawText[] => {
    // A path must go before it can change between one version and the sides of a conflict.
    const removal = `0 ${version.split(" ")[1]} 0`;
    return [removal, ...version.split("\n")].map((line) => `${line}\t${path}`);
  };
  return [
    ...[...present].flatMap(([path, { committed }]) => (wanted.has(path) ? [] : set(path, committed))),
    ...[...wanted].flatMap(([path, version]) => (present.get(path)?.staged === version ? [] : set(path, version))),
  ];
}
