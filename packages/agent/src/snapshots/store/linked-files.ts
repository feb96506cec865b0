// What is too large to copy enters a store as a clone or a hard link: large files, and repositories' objects.
import { randomUUID } from "node:crypto";
import {
  appendFileSync,
  constants,
  copyFileSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  type PathLike,
  readdirSync,
  renameSync,
  rmSync,
  type Stats,
} from "node:fs";
import { copyFile, rename } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { statAt, textAt } from "../../environment/local-files.js";
import { codeOf, ifMissing } from "../../environment/system-error.js";
import type { RawText } from "../../git/raw-text.js";
import { type ObjectStore, sha1 } from "./object-store.js";
import type { Entry } from "./trees.js";

/** A file of more than this size is not read. */
export const LARGE_FILE_BYTES = 64 << 20;
/** A pack that cannot be linked, as from another disk, is copied up to this size. */
const MAX_COPIED_PACK_BYTES = 512 << 20;

/** Keeps a large file. A hard link outlives the file's deletion, but not a write into it. */
export function keepLargeFile(
  store: ObjectStore,
  file: PathLike,
  path: RawText,
  stats: Stats,
): { id: string; kept: "clone" | "link" | "no" } {
  const id = `${sha1(path)}-${sizeAndTime(stats)}`;
  const target = largeFilePath(store, id);
  const scratch = join(store.folder, "scratch", randomUUID());
  if (!hasLargeFile(store, id)) {
    const isKept =
      succeeds(() => copyFileSync(file, scratch, constants.COPYFILE_FICLONE_FORCE)) ||
      succeeds(() => linkSync(file, scratch));
    if (!isKept) return { id, kept: "no" };
    renameSync(scratch, lstatSync(scratch).nlink > 1 ? target : `${target}.clone`);
    rmSync(scratch, { force: true });
  }
  return { id, kept: statAt(target)?.ino === stats.ino ? "link" : "clone" };
}

/** Whether a large file is still as it was when it was kept. */
export function hasLargeFile(store: ObjectStore, id: string): boolean {
  return largeFileSource(store, id) !== undefined;
}

export function largeFileSource(store: ObjectStore, id: string): string | undefined {
  const path = largeFilePath(store, id);
  if (existsSync(`${path}.clone`)) return `${path}.clone`;
  const stats = statAt(path);
  return stats && id.endsWith(`-${sizeAndTime(stats)}`) ? path : undefined;
}

/** When a large file was last written, which a restore sets again. */
export function largeFileTime({ id }: Entry): Date {
  return new Date(Number(/^\w+-\d+-(.*)$/.exec(id)?.[1]));
}

export function sizeAndTime({ size, mtimeMs }: Stats): string {
  return `${size}-${Math.round(mtimeMs)}`;
}

/**
 * Gives the store every object of a repository, so that neither `git gc` nor `rm -rf .git` takes one away. Git never
 * changes an object's file, so links are as good as copies. Resolves to false if some could not be kept.
 */
export async function borrowObjects(store: ObjectStore, gitFolder: string): Promise<boolean> {
  const own = join(gitFolder, "objects");
  const alternates = textAt(join(own, "info/alternates")).match(/^[^#\n].*/gm) ?? [];
  const noted = textAt(join(store.folder, "info/shallow"));
  const ends = textAt(join(gitFolder, "shallow")).match(/^[0-9a-f]{40}\n/gm) ?? [];
  appendFileSync(join(store.folder, "info/shallow"), ends.filter((line) => !noted.includes(line)).join(""));

  let isComplete = true;
  for (const objects of [own, ...alternates.map((path) => resolve(own, path))]) {
    for (const part of namesIn(objects).filter((name) => /^([0-9a-f]{2}|pack)$/.test(name))) {
      const [from, to] = [join(objects, part), join(store.folder, "objects", part)];
      const had = new Set(namesIn(to));
      const names = namesIn(from).filter((name) => /^([0-9a-f]{38}|.*-[0-9a-f]{40}\.(pack|idx))$/.test(name));
      mkdirSync(to, { recursive: true });
      // Git looks for a pack by its index, so the pack goes first.
      for (const name of names
        .filter((each) => !had.has(each))
        .sort()
        .reverse()) {
        const [source, target] = [`${from}/${name}`, `${to}/${name}`];
        if (!succeeds(() => linkSync(source, target)) && !(await copyObject(store, source, target))) isComplete = false;
      }
      await setImmediate();
    }
  }
  return isComplete;
}

async function copyObject(store: ObjectStore, source: string, target: string): Promise<boolean> {
  if (existsSync(target)) return true;
  const stats = statAt(source);
  if (!stats?.isFile() || stats.size > MAX_COPIED_PACK_BYTES) return false;
  const scratch = join(store.folder, "scratch", randomUUID());
  try {
    await copyFile(source, scratch, constants.COPYFILE_FICLONE);
    await rename(scratch, target);
    return true;
  } catch (error) {
    rmSync(scratch, { force: true });
    if (codeOf(error) === "ENOENT" || codeOf(error) === "EACCES") return false;
    throw error;
  }
}

/** What is in a folder, if there is one. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    return ifMissing(error) ?? [];
  }
}

function largeFilePath(store: ObjectStore, id: string): string {
  return join(store.folder, "large", id);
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
