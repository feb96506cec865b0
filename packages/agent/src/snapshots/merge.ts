import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { GitError } from "../git/git.js";
import { foldersAbove, fromRaw, type RawText } from "../git/raw-text.js";
import { namedChanges } from "./restore/restore.js";
import { dotGitOf, isOutermost } from "./restore/write-refs.js";
import { type ObjectStore, ObjectWriter } from "./store/object-store.js";
import { type Change, type Entry, isSame, type Trees } from "./store/trees.js";
import { SETUP } from "./take/repository.js";

export interface MergeOptions {
  /** Also brings over each ignored file that only `theirs` has changed. Ignored files never conflict. */
  readonly ignored?: boolean;
}

/** `skipped` has what `theirs` changed and the merge lacks, but for litter, generated files and its own refs. */
export type MergeResult = { id: string; skipped: string[] } | { conflicts: string[] };

/** A three-way merge of snapshots, line by line where both sides changed a text file. It touches no workspace. */
export async function merge(
  trees: Trees,
  [base, ours, theirs]: readonly [string, string, string],
  { ignored = false }: MergeOptions,
): Promise<MergeResult> {
  const [ourChanges, theirChanges] = await Promise.all([trees.changes(base, ours), trees.changes(base, theirs)]);
  const writer = new ObjectWriter(trees.store);
  const updates = new Map<RawText, Entry | undefined>();
  const skipped = new Map<RawText, Change>();
  const conflicts = new Set<RawText>();
  const ourParents = new Set([...ourChanges].flatMap(([path, { after }]) => (after ? foldersAbove(path) : [])));
  const isFile = (entry: Entry | undefined): boolean => entry !== undefined && entry.type !== "folder";

  for (const [path, change] of theirChanges) {
    const { before, after } = change;
    const categories = [before?.category, after?.category];
    const isSource = categories.includes("source");
    const isNestedRepository = categories.includes("repository") && path !== ".." && !isOutermost(dotGitOf(path));
    const ourChange = ourChanges.get(path);
    if (!isSource && !isNestedRepository && !categories.includes("ignored")) continue;
    if (!isSource && isNestedRepository && (await isSubmoduleInBoth(trees, dotGitOf(path), base, theirs))) continue;
    if (ourChange && (isSame(ourChange.after, after) || ![before, after, ourChange.after].some(isFile))) continue;

    // One side may have put a file where the other has a folder.
    const obstacle =
      isFile(after) && ourParents.has(path)
        ? path
        : foldersAbove(path).find((folder) => after && isFile(ourChanges.get(folder)?.after));
    const isWanted = (isSource || isNestedRepository || ignored) && after?.type !== "listed";
    const merged =
      isSource && ourChange ? await mergeFile(trees.store, writer, before, ourChange.after, after) : undefined;
    if (isWanted && obstacle === undefined && (merged || !ourChange)) updates.set(path, merged ?? after);
    else if (isSource && isWanted) conflicts.add(obstacle ?? path);
    else skipped.set(path, change);
  }
  if (conflicts.size > 0) return { conflicts: [...conflicts].sort().map(fromRaw) };
  const id = await trees.edit(ours, updates, writer);
  await writer.flush();
  return { id, skipped: namedChanges(skipped).map(([path]) => fromRaw(path)) };
}

/** A submodule's refs are the user's, like the workspace's own, so what a copy did to them stays there. */
async function isSubmoduleInBoth(trees: Trees, dotGit: RawText, ...snapshots: [string, string]): Promise<boolean> {
  const setups = await Promise.all(snapshots.map((id) => trees.entryAt(id, `${dotGit}/${SETUP}`)));
  return setups.every((setup) => setup?.id.startsWith("gitdir:"));
}

async function mergeFile(
  store: ObjectStore,
  writer: ObjectWriter,
  base: Entry | undefined,
  ours: Entry | undefined,
  theirs: Entry | undefined,
): Promise<Entry | undefined> {
  if (base?.type !== "file" || ours?.type !== "file" || theirs?.type !== "file") return undefined;
  // Each bit of the mode comes from the side that changed it.
  const mode = base.mode ^ ((base.mode ^ ours.mode) | (base.mode ^ theirs.mode));
  if (ours.id === base.id) return { ...ours, mode, id: theirs.id };
  if (theirs.id === base.id || theirs.id === ours.id) return { ...ours, mode };

  const folder = await mkdtemp(join(store.folder, "scratch/merge-"));
  try {
    for (const { id } of [ours, base, theirs]) await writeFile(join(folder, id), await store.read("blob", id));
    const files = [ours, base, theirs].map(({ id }) => join(folder, id));
    return {
      ...ours,
      mode,
      id: writer.add("blob", await store.git.bytes(["merge-file", "--stdout", "--quiet", ...files])),
    };
  } catch (error) {
    // It fails alike for overlapping changes and for binary files.
    if (error instanceof GitError && error.exitCode !== undefined) return undefined;
    throw error;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
