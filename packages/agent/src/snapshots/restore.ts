import { createHash } from "node:crypto";
import { chmodSync, readdirSync, readFileSync, readlinkSync, rmdirSync, unlinkSync } from "node:fs";
import ignore from "ignore";
import { codeOf } from "../environment/system-error.js";
import { asInput, foldersAbove, fromRaw, type RawText, records, toRaw } from "../git/raw-text.js";
import { type Change, type Entry, sameEntry } from "./git-store.js";
import { SnapshotError } from "./snapshot-error.js";
import type { WorkTree } from "./work-tree.js";

/** How much to restore. */
export interface RestoreOptions {
  /**
   * The snapshot that the files are expected to match. Only what differs from it is restored, and such a file that
   * has changed again since is a conflict. By default it is the files as they are now.
   */
  from?: string;
  /** Restores only these files and folders, given from the workspace. With no `from`, whatever is in their way goes. */
  paths?: readonly string[];
}

/** Puts files back as a snapshot has them, or touches nothing and returns the paths that are in conflict. */
export async function restore(tree: WorkTree, id: string, { from, paths }: RestoreOptions): Promise<RawText[]> {
  const current = await tree.take();
  const changes = await tree.store.changes(from ?? current, id);
  const since = from ? await tree.store.changes(from, current) : new Map<RawText, Change>();
  const chosen = paths && new Set(paths.map((path) => toRaw(path).replace(/^\.(\/|$)|\/$/g, "")));
  const unseen = await ignoredIn(tree, id, changes);

  const forced = chosen !== undefined && from === undefined;
  const conflicts: RawText[] = [];
  const removals = new Set<RawText>();
  const writes = new Map<RawText, Entry>();
  for (const [name, { before, after }] of changes) {
    if (chosen && !["", name, ...foldersAbove(name)].some((part) => chosen.has(part))) continue;
    if (!after && unseen(name)) continue;
    const actual = (since.has(name) ? since.get(name)?.after : before) ?? unrecordedEntry(tree, name);
    if (sameEntry(actual, after)) continue;
    if (!forced && !sameEntry(actual, before)) conflicts.push(name);
    else if (after) writes.set(name, after);
    else removals.add(name);
  }
  const blocked = [...writes.keys()].filter((name) => !forced && isBlocked(tree, name, removals));
  if (conflicts.length + blocked.length > 0) return [...conflicts, ...blocked].sort();

  await assertStored(tree, id, [...writes.values()]);
  for (const name of removals) removeWithEmptyFolders(tree, name);
  if (writes.size > 0) await checkOut(tree, writes);
  return [];
}

/** A file that a snapshot ignored may well have existed, so its absence there is no reason to delete it. */
async function ignoredIn(
  tree: WorkTree,
  id: string,
  changes: Map<RawText, Change>,
): Promise<(name: RawText) => boolean> {
  const isRules = (name: RawText): boolean => /(^|\/)\.gitignore$/.test(name);
  if (![...changes.keys()].some(isRules)) return () => false;
  const files = records(await tree.store.git(["ls-tree", "-r", "-z", id])).flatMap((line) => {
    const [, blob = "", name = ""] = /^\S+ \S+ (\S+)\t(.*)$/s.exec(line) ?? [];
    return isRules(name) ? [{ blob, folder: name.slice(0, -".gitignore".length) }] : [];
  });
  const rules = new Map([["", ignore({ ignorecase: false }).add(tree.rules.patterns.map(toRaw))]]);
  for (const { blob, folder } of files) {
    const text = await tree.store.git(["cat-file", "blob", blob]);
    rules.set(folder, (rules.get(folder) ?? ignore({ ignorecase: false })).add(text.replace(/^\xef\xbb\xbf/, "")));
  }
  return (name) => {
    const folders = ["", ...foldersAbove(name).map((folder) => `${folder}/`)];
    const verdicts = folders.map((folder) => rules.get(folder)?.test(name.slice(folder.length)));
    const nearest = verdicts.findLast((verdict) => verdict?.ignored || verdict?.unignored);
    return nearest?.ignored === true && !tree.rules.forced.includes(name);
  };
}

/** What is at a path that the latest snapshot does not hold: nothing, or an ignored file. */
function unrecordedEntry(tree: WorkTree, name: RawText): Entry | undefined {
  const stats = tree.lstat(name);
  if (!stats || stats.isDirectory()) return undefined;
  if (!foldersAbove(name).every((folder) => tree.lstat(folder)?.isDirectory())) return undefined;
  if (!stats.isFile() && !stats.isSymbolicLink()) return { mode: "special", blob: "" };
  const content = stats.isFile() ? readFileSync(tree.locate(name)) : readlinkSync(tree.locate(name), "buffer");
  const blob = createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex");
  return { mode: stats.isSymbolicLink() ? "120000" : stats.mode & 0o100 ? "100755" : "100644", blob };
}

/** Whether writing a file would destroy something that stays: a file in place of its folder, or a folder in its place. */
function isBlocked(tree: WorkTree, name: RawText, removals: Set<RawText>): boolean {
  const obstacle = foldersAbove(name).find((folder) => tree.lstat(folder)?.isDirectory() === false);
  if (obstacle !== undefined) return !removals.has(obstacle);
  const stays = (entry: RawText): boolean =>
    tree.lstat(entry)?.isDirectory()
      ? readdirSync(tree.locate(entry), "latin1").some((child) => stays(`${entry}/${child}`))
      : !removals.has(entry);
  return tree.lstat(name)?.isDirectory() === true && stays(name);
}

async function assertStored(tree: WorkTree, id: string, entries: Entry[]): Promise<void> {
  if (entries.length === 0) return;
  const input = entries.map(({ blob }) => `${blob}\n`).join("");
  if (!(await tree.store.git(["cat-file", "--batch-check"], { input })).includes(" missing\n")) return;
  throw new SnapshotError(`Parts of the snapshot ${id} are missing from ${tree.store.folder}. Nothing was changed.`);
}

function removeWithEmptyFolders(tree: WorkTree, name: RawText): void {
  try {
    unlinkSync(tree.locate(name));
    for (const folder of foldersAbove(name).reverse()) rmdirSync(tree.locate(folder));
  } catch (error) {
    if (["ENOTEMPTY", "EEXIST", "ENOENT", "EBUSY"].includes(codeOf(error) ?? "")) return;
    throw new SnapshotError(`Cannot remove ${fromRaw(name)} from ${tree.path} (${codeOf(error)}).`, { cause: error });
  }
}

async function checkOut(tree: WorkTree, writes: Map<RawText, Entry>): Promise<void> {
  const previous = [...writes].map(([name, { mode }]) => ({ name, mode, stats: tree.lstat(name) }));
  await tree.store.withScratchFile(async (index) => {
    const entries = [...writes].map(([name, { mode, blob }]) => `${mode} ${blob}\t${name}`);
    const options = { workTree: tree.path, index };
    await tree.store.git(["update-index", "-z", "--index-info"], { ...options, input: asInput(entries) });
    await tree.store.git(["checkout-index", "--all", "--force"], options);
  });
  // git knows only whether a file is executable. A private file must stay private.
  for (const { name, mode, stats } of previous) {
    if (!stats?.isFile() || mode === "120000") continue;
    const executable = stats.mode & 0o111 || (stats.mode & 0o444) >> 2;
    chmodSync(tree.locate(name), (stats.mode & 0o666) | (mode === "100755" ? executable : 0));
  }
}
