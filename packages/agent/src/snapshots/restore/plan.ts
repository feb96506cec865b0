// Decides what a restore must write and remove, and what stands in its way. Nothing here touches the workspace.
import { foldersAbove, type RawText, toRaw } from "../../git/raw-text.js";
import type { NetChange } from "../store/intervals.js";
import { hasLargeFile } from "../store/large-files.js";
import { type Change, type Entry, isSame, isSameToGit, type Trees } from "../store/trees.js";
import { IgnoreFiles } from "../take/categories.js";
import { lstatAt, type Workspace } from "../take/scanner.js";
import { isStagedPath } from "../take/staged.js";

export interface Plan {
  /** From what is there now to what is to be there. */
  readonly updates: Map<RawText, Change>;
  readonly conflicts: Set<RawText>;
  /** What differs, and cannot be brought back or could not be brought back if it were removed. */
  readonly skipped: Set<RawText>;
}

/** Takes out what a plain snapshot lacks because it ignored it. Such a file may well have existed. */
export async function dropOnceIgnored(
  trees: Trees,
  workspace: Workspace,
  changes: Map<RawText, NetChange>,
): Promise<void> {
  if (![...changes.keys()].some((path) => /(^|\/)\.gitignore$/.test(path))) return;
  for (const [path, { before, since }] of changes) {
    if (!before && (await trees.isPlain(since)) && (await wasIgnored(trees, workspace, since, path)))
      changes.delete(path);
  }
}

/** Narrows changes to these paths, what is below them, and the coming and going of the folders above them. */
export function within(changes: ReadonlyMap<RawText, NetChange>, paths: readonly string[]): Map<RawText, NetChange> {
  const chosen = new Set(paths.map((path) => toRaw(path).replace(/^\.(\/|$)|\/$/g, "")));
  const above = new Set([...chosen].flatMap(foldersAbove));
  const isChosen = ([path, { before, after }]: [RawText, NetChange]): boolean =>
    ["", path, ...foldersAbove(path)].some((part) => chosen.has(part)) ||
    (above.has(path) && !(before && after) && (before ?? after)?.type === "folder");
  return new Map([...changes].filter(isChosen));
}

/** Plans to take changes back. `current` is a snapshot of the workspace as it is. With `force`, whatever is in the way goes, if `current` has it. */
export async function planRestore(
  trees: Trees,
  workspace: Workspace,
  current: string,
  changes: ReadonlyMap<RawText, NetChange>,
  force: boolean,
): Promise<Plan> {
  const plan: Plan = { updates: new Map(), conflicts: new Set(), skipped: new Set() };
  const isKept = (entry: Entry | undefined): boolean =>
    entry?.type !== "listed" && (entry?.type !== "large" || hasLargeFile(trees.store, entry.id));

  const decide = async ([path, { before: wanted, after: expected, isContested, isPlain }]: [
    RawText,
    NetChange,
  ]): Promise<void> => {
    const actual = await trees.entryAt(current, path);
    const same = isPlain ? isSameToGit : isSame;
    const isAsExpected = !isContested && same(actual, expected);
    const sides = [actual, wanted].filter((entry) => entry !== undefined);
    if (same(actual, wanted) || wanted?.type === "submodule") return;
    if (sides.every(({ type }) => type === "folder")) {
      const isOurs = sides.every(({ category }) => category === "source" || category === "ignored");
      if (isOurs && (force || isAsExpected)) plan.updates.set(path, { before: actual, after: wanted });
    } else if (!sides.every(isKept)) {
      if (sides.some(({ category }) => category !== "litter")) plan.skipped.add(path);
    } else if (force || isAsExpected) {
      plan.updates.set(path, { before: actual, after: isPlain ? withModeOf(actual, wanted) : wanted });
    } else {
      // What someone has staged since is in nobody's way, if nothing is to be staged in its place.
      const mayStay = sides.every(({ category }) => category === "litter") || (!wanted && isStagedPath(path));
      if (!mayStay) plan.conflicts.add(path);
    }
  };
  await Promise.all([...changes].map(decide));

  const clear = (path: RawText, entry: Entry, blocked: RawText): void => {
    if (plan.updates.has(path)) return;
    if ((force || entry.type === "folder") && isKept(entry)) plan.updates.set(path, { before: entry });
    else plan.conflicts.add(blocked);
  };
  const clearBelow = async (folder: RawText, entry: Entry | undefined, blocked: RawText): Promise<void> => {
    for (const [name, child] of await trees.childrenOf(entry)) {
      clear(`${folder}/${name}`, child, blocked);
      await clearBelow(`${folder}/${name}`, child, blocked);
    }
  };
  const absent = new Map<RawText, RawText>();
  for (const [path, { before, after }] of [...plan.updates]) {
    if (!after || after.category === "repository") continue;
    if (!before) absent.set(path, path);
    if (after.type !== "folder") await clearBelow(path, before, path);
    for (const folder of foldersAbove(path)) {
      const entry = await trees.entryAt(current, folder);
      // Different intervals may ask for a link and for a file below it, which would be written through the link.
      if ((plan.updates.get(folder)?.after?.type ?? "folder") !== "folder") plan.conflicts.add(path);
      else if (!entry) absent.set(folder, path);
      else if (entry.type !== "folder") clear(folder, entry, path);
    }
  }

  // What no snapshot has may be there all the same: something that is left out, or the same name in another case.
  const replaced = [...plan.updates].filter(([, { before }]) => before);
  const leaving = new Set(replaced.filter(([, { after }]) => !after).map(([path]) => folded(path)));
  const noFolders = new Set(
    replaced.filter(([, { before }]) => before?.type !== "folder").map(([path]) => folded(path)),
  );
  for (const [path, blocked] of absent) {
    if (leaving.has(folded(path)) || foldersAbove(path).some((folder) => noFolders.has(folded(folder)))) continue;
    if (lstatAt(`${toRaw(workspace.path)}/${path}`)) plan.conflicts.add(blocked);
  }
  return plan;
}

/** A path as a disk that ignores case sees it. */
export function folded(path: RawText): string {
  return Buffer.from(path, "latin1").toString().normalize().toLowerCase();
}

/** A plain snapshot knows only whether a file is executable. A private file must stay private. */
function withModeOf(actual: Entry | undefined, wanted: Entry | undefined): Entry | undefined {
  if (actual?.type !== "file" || wanted?.type !== "file") return wanted;
  const executable = actual.mode & 0o111 || (actual.mode & 0o444) >> 2;
  return { ...wanted, mode: (actual.mode & 0o666) | (wanted.mode & 0o100 ? executable : 0) };
}

/** Whether the ignore files in a snapshot match a path. */
export async function wasIgnored(
  trees: Trees,
  { surroundings }: Workspace,
  snapshot: string,
  path: RawText,
): Promise<boolean> {
  let { ignoreFiles } = surroundings;
  for (const folder of ["", ...foldersAbove(path).map((above) => `${above}/`)]) {
    const entry = await trees.entryAt(snapshot, `${folder}.gitignore`);
    const text = entry?.type === "file" ? (await trees.store.read("blob", entry.id)).toString("latin1") : "";
    ignoreFiles = new IgnoreFiles(ignoreFiles, surroundings.prefix + folder, text);
  }
  return ignoreFiles.ignores(surroundings.prefix + path);
}
