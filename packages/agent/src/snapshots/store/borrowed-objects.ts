// A repository's objects enter a store as hard links, or else as copies.
import { randomUUID } from "node:crypto";
import { appendFileSync, constants, existsSync, linkSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { copyFile, rename } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { statAt, textAt } from "../../environment/local-files.js";
import { codeOf, ifMissing } from "../../environment/system-error.js";
import type { ObjectStore } from "./object-store.js";

/** A pack that cannot be linked, as from another disk, is copied up to this size. */
const MAX_COPIED_PACK_BYTES = 512 << 20;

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

/** Whether a disk can clone or link is found by trying, and each kind refuses with a code of its own. */
export function succeeds(attempt: () => void): boolean {
  try {
    attempt();
    return true;
  } catch {
    return false;
  }
}
