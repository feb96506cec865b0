// A large file is kept beside a store's objects: as a clone, as a copy while that is cheap, or else as a hard link.
import { createHash, type Hash, randomUUID } from "node:crypto";
import {
  closeSync,
  constants,
  copyFileSync,
  existsSync,
  linkSync,
  openSync,
  type PathLike,
  readSync,
  renameSync,
  rmSync,
  type Stats,
  statfsSync,
} from "node:fs";
import { join } from "node:path";
import { statAt } from "../../environment/local-files.js";
import type { RawText } from "../../git/raw-text.js";
import { namesIn } from "./borrowed-objects.js";
import { type ObjectStore, sha1 } from "./object-store.js";
import type { Entry } from "./trees.js";

/** A file of more than this size is no git object. */
export const LARGE_FILE_BYTES = 64 << 20;
/** How much is copied of one file, in one snapshot and in one store. */
const MAX_COPIED_BYTES = { file: 256 << 20, snapshot: 512 << 20, store: 4 * 2 ** 30 };
/** A copy takes at most this share of the room that is left on the disk. */
const MAX_SHARE_OF_DISK = 0.1;
const SAMPLES = { count: 256, bytes: 4096 };
const BLOCK_BYTES = 1 << 20;
/** The ending of a file that shares no write with the workspace's. */
const OWN = ".clone";

/** Keeps the large files of one snapshot. */
export class LargeFiles {
  readonly #store: ObjectStore;
  #copiedBytes = 0;

  constructor(store: ObjectStore) {
    this.#store = store;
  }

  /** A hard link outlives the file's deletion, but not a write into it. */
  keep(file: PathLike, path: RawText, stats: Stats): { id: string; kept: "whole" | "link" | "no" } {
    const id = this.#idOf(file, path, stats);
    const target = pathOf(this.#store, id);
    const add = (name: string, make: (scratch: string) => void): boolean => {
      const scratch = join(this.#store.folder, "scratch", randomUUID());
      const isMade = succeeds(() => make(scratch));
      if (isMade) renameSync(scratch, name);
      rmSync(scratch, { force: true });
      return isMade;
    };
    const isWhole =
      existsSync(target + OWN) ||
      add(target + OWN, (scratch) => copyFileSync(file, scratch, constants.COPYFILE_FICLONE_FORCE)) ||
      (this.#reserve(stats.size) && add(target + OWN, (scratch) => copyFileSync(file, scratch)));
    if (isWhole) return { id, kept: "whole" };
    if (!hasLargeFile(this.#store, id) && !add(target, (scratch) => linkSync(file, scratch))) return { id, kept: "no" };
    return { id, kept: statAt(target)?.ino === stats.ino ? "link" : "whole" };
  }

  /** A program can write to a file and set its time back, so the id has some of the content too, or all if need be. */
  #idOf(file: PathLike, path: RawText, stats: Stats): string {
    const ending = `${sampleOf(file, stats.size)}-${sizeAndTime(stats)}`;
    const id = sha1(path).slice(0, 24) + ending;
    const kept = pathOf(this.#store, id) + OWN;
    if (stats.size > MAX_COPIED_BYTES.file || !existsSync(kept) || hasSameBytes(file, kept)) return id;
    return hashOf(blocksOf(file)).update(path).digest("hex").slice(0, 24) + ending;
  }

  #reserve(size: number): boolean {
    if (size > MAX_COPIED_BYTES.file || this.#copiedBytes + size > MAX_COPIED_BYTES.snapshot) return false;
    const folder = pathOf(this.#store, "");
    const copies = namesIn(folder).filter((name) => name.endsWith(OWN));
    const stored = copies.reduce((sum, name) => sum + (statAt(join(folder, name))?.size ?? 0), 0);
    const { bavail, bsize } = statfsSync(folder);
    if (stored + size > MAX_COPIED_BYTES.store || size > bavail * bsize * MAX_SHARE_OF_DISK) return false;
    this.#copiedBytes += size;
    return true;
  }
}

/** Whether a large file is still as it was when it was kept. */
export function hasLargeFile(store: ObjectStore, id: string): boolean {
  return largeFileSource(store, id) !== undefined;
}

export function largeFileSource(store: ObjectStore, id: string): string | undefined {
  const path = pathOf(store, id);
  if (existsSync(path + OWN)) return path + OWN;
  const stats = statAt(path);
  return stats && id.endsWith(`${sampleOf(path, stats.size)}-${sizeAndTime(stats)}`) ? path : undefined;
}

/** When a large file was last written, which a restore sets again. */
export function largeFileTime({ id }: Entry): Date {
  return new Date(Number(/^\w+-\d+-(.*)$/.exec(id)?.[1]));
}

export function sizeAndTime({ size, mtimeMs }: Stats): string {
  return `${size}-${Math.round(mtimeMs)}`;
}

function pathOf(store: ObjectStore, id: string): string {
  return join(store.folder, "large", id);
}

/** A hash of pieces that are spread evenly from a file's start to its end. It is empty if they cannot be read. */
function sampleOf(file: PathLike, size: number): string {
  const step = Math.max(SAMPLES.bytes, Math.floor((size - SAMPLES.bytes) / (SAMPLES.count - 1)));
  let sample = "";
  succeeds(() => (sample = hashOf(blocksOf(file, SAMPLES.bytes, step)).digest("hex")));
  return sample.slice(0, 16);
}

function hasSameBytes(one: PathLike, other: PathLike): boolean {
  const theirs = blocksOf(other);
  try {
    for (const block of blocksOf(one)) if (!theirs.next().value?.equals(block)) return false;
    return true;
  } finally {
    theirs.return(undefined);
  }
}

function hashOf(blocks: Iterable<Buffer>): Hash {
  const hash = createHash("sha1");
  for (const block of blocks) hash.update(block);
  return hash;
}

/** Each block is good until the next is read. A running command may have put a link or a pipe in the file's place. */
function* blocksOf(file: PathLike, bytes = BLOCK_BYTES, step = bytes): Generator<Buffer, undefined> {
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  const block = Buffer.allocUnsafe(bytes);
  try {
    for (let position = 0; ; position += step) {
      const length = readSync(descriptor, block, 0, bytes, position);
      if (length === 0) return;
      yield block.subarray(0, length);
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Whether a disk can clone or link is found by trying, and each kind refuses with a code of its own. */
function succeeds(attempt: () => void): boolean {
  try {
    attempt();
    return true;
  } catch {
    return false;
  }
}
