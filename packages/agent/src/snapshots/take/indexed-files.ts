// The files whose content git has stored unchanged, so that a first snapshot need not read them.
import { join } from "node:path";
import { statAt } from "../../environment/local-files.js";
import { orNothing } from "../../git/git.js";
import type { RawText } from "../../git/raw-text.js";
import type { ObjectStore } from "../store/object-store.js";
import type { Repository } from "./repository.js";

/** A file whose content the store already has, if the file still has these times and this size. */
export interface IndexedFile {
  readonly id: string;
  readonly size: number;
  readonly ctimeMs: number;
  readonly mtimeMs: number;
}

/** Those in one folder, by name. The folder is given from the top of the repository, and is empty or ends with a slash. */
export type IndexedFiles = (folder: RawText) => Promise<ReadonlyMap<RawText, IndexedFile> | undefined>;

type Folder = Map<RawText, IndexedFile>;

const UNFILTERED = ":(attr:!filter !ident !working-tree-encoding)";
const ROW =
  /100\d+ (\w{40}) 0\t([^\0]*\/|)([^\0/]*)\0 {2}ctime: (\d+):(\d+)\n {2}mtime: (\d+):(\d+)\n.*\n.*\n {2}size: (\d+)\tflags: 0\n/g;
/** The store is asked about this many at a time, so that the walk can begin while git answers for the later ones. */
const BATCH_FILES = 6000;

/** `borrowed` resolves when the store has the repository's objects. */
export async function indexedFiles(
  { git, layout }: Repository,
  store: ObjectStore,
  borrowed: Promise<unknown>,
): Promise<IndexedFiles> {
  const indexedAt = statAt(join(layout.gitDirectory, "index"))?.mtimeMs ?? 0;
  const listing = await orNothing(git.bytes(["ls-files", "-z", "--stage", "--debug", UNFILTERED]));
  const folders = foldersIn(listing?.toString("latin1") ?? "", indexedAt);
  const checks = new Map<Folder | undefined, Promise<unknown>>();
  let latest = borrowed;
  for (const batch of inBatches(folders.values())) {
    // A file that is not vouched for is read, which is also how a failure of the store comes to light.
    latest = latest.then(() => dropAltered(store, batch)).catch(() => batch.map((files) => files.clear()));
    for (const files of batch) checks.set(files, latest);
  }
  return async (folder) => {
    const files = folders.get(folder);
    await checks.get(files);
    return files;
  };
}

function foldersIn(listing: RawText, indexedAt: number): Map<RawText, Folder> {
  const folders = new Map<RawText, Folder>();
  let [folder, files]: [RawText | undefined, Folder] = [undefined, new Map()];
  for (const row of listing.matchAll(ROW)) {
    if (row[2] !== folder) {
      folder = row[2] ?? "";
      files = folders.get(folder) ?? new Map();
      folders.set(folder, files);
    }
    const mtimeMs = millisecondsOf(row[6], row[7]);
    // A file that is as new as the index may have been written again since.
    if (mtimeMs < indexedAt)
      files.set(row[3] ?? "", {
        id: row[1] ?? "",
        size: Number(row[8]),
        mtimeMs,
        ctimeMs: millisecondsOf(row[4], row[5]),
      });
  }
  return folders;
}

function* inBatches(folders: Iterable<Folder>): Generator<Folder[]> {
  let [batch, size]: [Folder[], number] = [[], 0];
  for (const files of folders) {
    batch.push(files);
    size += files.size;
    if (size < BATCH_FILES) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  yield batch;
}

/** Converted line ends show in a blob's size, and a blob that the store lacks has none. */
async function dropAltered(store: ObjectStore, folders: readonly Folder[]): Promise<void> {
  const ids: string[] = [];
  for (const files of folders) for (const { id } of files.values()) ids.push(id);
  const sizes = await store.sizesInOrder(ids);
  let position = 0;
  for (const files of folders) {
    for (const [name, { size }] of files) if (sizes[position++] !== size) files.delete(name);
  }
}

/** Rounds as Node does for a file's times. */
function millisecondsOf(seconds: string | undefined, nanoseconds: string | undefined): number {
  return Number(seconds) * 1e3 + Number(nanoseconds) / 1e6;
}
