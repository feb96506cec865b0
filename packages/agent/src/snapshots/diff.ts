import { fromRaw, type RawText } from "../git/raw-text.js";
import { Masker } from "../secrets/masker.js";
import { hasSecretName } from "../secrets/recognize.js";
import { generatedFolderOf, namedChanges } from "./restore/restore.js";
import type { Interval, NetChange } from "./store/intervals.js";
import { ObjectWriter } from "./store/object-store.js";
import { type Change, EMPTY_TREE, type Entry, type PathCategory, type Trees } from "./store/trees.js";
import { SECRET } from "./take/scanner.js";
import { isStagedPath } from "./take/staged.js";

/** How one path differs between two snapshots. */
export interface PathChange {
  /** From the workspace. A folder's ends with a slash, and is listed only if it is empty or its mode has changed. */
  readonly path: string;
  readonly kind: "added" | "modified" | "deleted";
  /** If it differs between the two sides, it is the one that comes first in `PathCategory`. */
  readonly category: PathCategory;
}

/** A change, with the generated folder that it lies in. */
export interface LocatedChange extends PathChange {
  /** For a generated path, the top-most folder of dependencies or build output that it is in, with its slash. */
  readonly folder?: string;
}

const CATEGORIES: readonly PathCategory[] = ["source", "ignored", "generated", "litter", "repository"];
const MAX_NOTES: Record<PathCategory, number> = {
  source: 200,
  ignored: 100,
  generated: 50,
  litter: 10,
  repository: 20,
};
const LABELS: Record<PathCategory, string> = {
  source: "content not shown",
  ignored: "ignored by git",
  generated: "dependency or build output",
  litter: "cache or log",
  repository: "in the repository",
};
const SETTINGS = ["-c", "core.quotePath=false", "-c", "core.bigFileThreshold=16m"];
const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

export function pathChanges(changes: ReadonlyMap<RawText, Change>): PathChange[] {
  return namedChanges(changes).map(([path, change]) => describe(path, change));
}

export async function locatedChanges(
  trees: Trees,
  changes: ReadonlyMap<RawText, Change>,
  intervals: readonly Interval[],
): Promise<LocatedChange[]> {
  const snapshots = intervals.flatMap(({ before, after }) => [before, after]);
  const located: LocatedChange[] = [];
  let folder = "\0";
  for (const [path, change] of namedChanges(changes)) {
    const described = describe(path, change);
    const isGenerated = described.category === "generated";
    if (isGenerated && !(folder.endsWith("/") && path.startsWith(folder)))
      folder = await generatedFolderOf(trees, path, snapshots);
    located.push(isGenerated ? { ...described, folder: fromRaw(folder) } : described);
  }
  return located;
}

/**
 * What is worth listing for a person: no cache or empty folder, and a generated folder only once. Of a repository it is
 * what would surprise them: another branch checked out, a merge left half done, and a branch, tag or stash that is gone.
 */
export function changedFilesIn(changes: readonly LocatedChange[]): string[] {
  const isListed = ({ path, category, kind }: LocatedChange): boolean =>
    category === "repository"
      ? (kind === "deleted" && !isStagedPath(path)) || /\.git\/(\w*HEAD|rebase-merge\/orig-head)$/.test(path)
      : (category === "source" || category === "ignored") && !path.endsWith("/");
  return [...new Set(changes.flatMap((change) => change.folder ?? (isListed(change) ? change.path : [])))];
}

/**
 * A patch of the source files. Every other change but staging is named above it, in a line that starts with `#`. A diff goes to
 * models and into run folders, so it shows nothing of a file that may hold a secret, which any ignored file may.
 */
export async function diff(
  trees: Trees,
  all: ReadonlyMap<RawText, NetChange>,
  masker: Masker = new Masker(),
): Promise<string> {
  const changes = namedChanges(all);
  const isPrivate = (path: RawText, { category, detail }: Entry): boolean =>
    category !== "source" || detail === SECRET || (all.get(path)?.isPlain === true && hasSecretName(path));
  // What was moved out of a private file is still private.
  const privateBlobs = new Set(
    changes.flatMap(([path, { before }]) => (before && isPrivate(path, before) ? before.id : [])),
  );
  privateBlobs.delete(EMPTY_BLOB);
  const isShown = ([path, change]: [RawText, Change]): boolean =>
    sidesOf(change).every((side) => isTextual(side) && !isPrivate(path, side) && !privateBlobs.has(side.id));
  const isOnlyMode = ({ before, after }: Change): boolean =>
    before?.id === after?.id && !(((before?.mode ?? 0) ^ (after?.mode ?? 0)) & 0o100);
  const shown = new Map(changes.filter((item) => isShown(item) && !isOnlyMode(item[1])));
  const notes = notesOn(changes.filter(([path]) => !shown.has(path) && !isStagedPath(path)));
  if (shown.size === 0) return notes;

  const writer = new ObjectWriter(trees.store);
  const treeOf = (side: keyof Change): Promise<string> => {
    const files = [...shown].filter(([, change]) => change[side] && change[side].type !== "folder");
    return trees.edit(EMPTY_TREE, new Map(files.map(([path, change]) => [path, change[side]])), writer);
  };
  const [before, after] = [await treeOf("before"), await treeOf("after")];
  await writer.flush();
  const patch = await trees.store.git.bytes([
    ...SETTINGS,
    "diff-tree",
    "-r",
    "--patch",
    "--find-renames",
    before,
    after,
  ]);
  return notes + masker.mask(patch.toString());
}

function notesOn(changes: readonly [RawText, Change][]): string {
  const described = changes.map(([path, change]) => ({ ...describe(path, change), modes: modesOf(change) }));
  const lines = CATEGORIES.flatMap((category) => {
    // An edit among installed packages says more than the packages that came and went.
    const all = described
      .filter((change) => change.category === category)
      .sort((a, b) => Number(b.kind === "modified") - Number(a.kind === "modified"));
    const named = all.slice(0, MAX_NOTES[category]).map(({ kind, path, modes }) => {
      const label = modes ?? (category === "source" && path.endsWith("/") ? "empty folder" : LABELS[category]);
      return `${kind} ${/[\p{Cc}\p{Cs}"]/u.test(path) ? JSON.stringify(path) : path} (${label})`;
    });
    return named.length < all.length
      ? [...named, `and ${all.length - named.length} more (${LABELS[category]})`]
      : named;
  });
  return lines.map((line) => `# ${line}\n`).join("");
}

function describe(path: RawText, change: Change): PathChange {
  const category = CATEGORIES.find((each) => sidesOf(change).some((side) => side.category === each)) ?? "source";
  return { path: fromRaw(path), kind: !change.before ? "added" : change.after ? "modified" : "deleted", category };
}

function modesOf({ before, after }: Change): string | undefined {
  const isOnlyMode =
    before && after && before.type === after.type && (before.type === "folder" || before.id === after.id);
  return isOnlyMode ? `mode ${before.mode.toString(8)} to ${after.mode.toString(8)}` : undefined;
}

/** A folder is no side of a patch, unless it is all that there is to the change. */
function sidesOf({ before, after }: Change): Entry[] {
  const sides = [before, after].filter((entry) => entry !== undefined);
  return sides.some(({ type }) => type !== "folder") ? sides.filter(({ type }) => type !== "folder") : sides;
}

function isTextual({ type }: Entry): boolean {
  return type === "file" || type === "link" || type === "submodule";
}
