// A repository's objects enter a store as hard links, or else as copies.
import { randomUUID } from "node:crypto";
import { appendFileSync, constants, existsSync, link, mkdirSync, readdirSync, rmSync } from "node:fs";
import { copyFile, rename } from "node:fs/promises";
import { join, resolve } from "node:path";
import { statAt, textAt } from "../../environment/local-files.js";
import { codeOf, ifMissing } from "../../environment/system-error.js";
import type { ObjectStore } from "./object-store.js";

/** A pack that cannot be linked, as from another disk, is copied up to this size. */
const MAX_COPIED_PACK_BYTES = 512 << 20;
const LINKS_AT_ONCE = 10_000;

interface Link {
  readonly source: string;
  readonly target: string;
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

  const folders = [own, ...alternates.map((path) => resolve(own, path))].flatMap((objects) =>
    namesIn(objects)
      .filter((name) => /^([0-9a-f]{2}|pack)$/.test(name))
      .map((part) => missingIn(join(store.folder, "objects", part), join(objects, part))),
  );
  let isComplete = true;
  // Git looks for a pack by its index, so the packs go first.
  for (const indexes of [false, true]) {
    const chosen = folders.map((links) => links.filter(({ source }) => source.endsWith(".idx") === indexes));
    for (const failed of await linkAll(chosen)) if (!(await copyObject(store, failed))) isComplete = false;
  }
  return isComplete;
}

/** The object files that a folder of the store lacks. It makes that folder. */
function missingIn(to: string, from: string): Link[] {
  const had = new Set(mkdirSync(to, { recursive: true }) ? [] : namesIn(to));
  return namesIn(from)
    .filter((name) => !had.has(name) && /^([0-9a-f]{38}|.*-[0-9a-f]{40}\.(pack|idx))$/.test(name))
    .map((name) => ({ source: `${from}/${name}`, target: `${to}/${name}` }));
}

/**
 * Resolves to the links that could not be made. There may be many thousands, so the thread pool makes them, and takes
 * the folders by turns, as the system makes one link at a time in each.
 */
async function linkAll(folders: readonly (readonly Link[])[]): Promise<Link[]> {
  const longest = Math.max(0, ...folders.map(({ length }) => length));
  const links = Array.from({ length: longest }, (_, turn) => folders.flatMap((folder) => folder[turn] ?? [])).flat();
  const failed: Link[] = [];
  for (let start = 0; start < links.length; start += LINKS_AT_ONCE) {
    const batch = links.slice(start, start + LINKS_AT_ONCE);
    await new Promise<void>((done) => {
      let left = batch.length;
      for (const each of batch) {
        link(each.source, each.target, (error) => {
          if (error) failed.push(each);
          if (--left === 0) done();
        });
      }
    });
  }
  return failed;
}

async function copyObject(store: ObjectStore, { source, target }: Link): Promise<boolean> {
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
