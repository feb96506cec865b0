import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import {
  chmodSync,
  constants,
  type Dirent,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { copyFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { codeOf, fromRaw, isInside } from "@attractor/agent/internal";
import { bytesOf, entryAt, linkTextAt, namesIn, removeTree, succeeds } from "./entries.js";
import { namesItsProject, type Relocation, relocateLink, relocateText } from "./relocate.js";

export interface TreeOptions extends Relocation {
  /** Absolute paths that are left out. */
  readonly exclude: readonly string[];
}

const MAX_BLOCKING_MS = 20;
/** Files are copied on other threads, so many at a time. */
const BATCH = 32;
/** A folder with so many folders in it is worth starting `cp` for, which takes half the time and none of this thread's. */
const MANY_FOLDERS = 20;
const CP_FLAGS = ["-RPT", "--preserve=mode,timestamps", "--reflink=auto", "--"];
const LARGE_FILE_BYTES = 8 * 1024 * 1024;
/** Compiled tests hold their own path, and pytest would name the original's in a failure. */
const PYTEST_CACHE = /-pytest-[^/]*\.pyc$/;

/**
 * Copies parts of a tree, with modes and times, sharing blocks where the file system can. A real copy, unlike a link,
 * keeps a write from reaching the original, and makes the links in `node_modules` resolve to the copy's own source.
 */
export class TreeCopier {
  /** The folders whose `.git` was left out: the top, and those in which it only points to a repository elsewhere. */
  readonly checkouts = new Set<string>();
  /** The folders that it has copied. */
  readonly folders = new Set<string>();
  readonly #options: TreeOptions;
  #pausedAt = performance.now();

  #scratch: string | undefined;

  /** With `scratch`, the start of names on the copy's disk that it may use, GNU's `cp` does the bulk of the work. */
  constructor(options: TreeOptions, scratch?: string) {
    this.#options = options;
    this.#scratch = scratch;
  }

  /** `path` is given from the top. Nothing may be in its place in the copy, unless both are folders. */
  copy(path: string, signal?: AbortSignal): Promise<void> {
    return this.#copy(path, this.#entryOf(path), signal);
  }

  #entryOf(path: string): Stats | undefined {
    const source = join(this.#options.from, path);
    return this.#options.exclude.includes(source) || PYTEST_CACHE.test(path) ? undefined : entryAt(source);
  }

  async #copy(path: string, stats: Stats | undefined, signal?: AbortSignal): Promise<void> {
    if (!stats) return;
    const [source, target] = [join(this.#options.from, path), join(this.#options.to, path)];
    await this.#pauseIfDue(signal);
    try {
      if (path === ".git" || (basename(path) === ".git" && !stats.isDirectory())) this.checkouts.add(dirname(path));
      else if (stats.isSymbolicLink())
        symlinkSync(bytesOf(relocateLink(source, linkTextAt(source), this.#options)), bytesOf(target));
      else if (stats.isFile()) await this.#copyFile(source, target, stats);
      else if (stats.isDirectory() && !(await this.#copyInBulk(path, signal))) {
        mkdirSync(bytesOf(target), { recursive: true, mode: stats.mode | 0o700 });
        this.folders.add(path);
        await this.#copyContents(path, signal);
      }
    } catch (error) {
      // Other stages and programs may be deleting files meanwhile.
      if (codeOf(error) !== "ENOENT") throw error;
    }
  }

  /** It says whether it did. Once `cp` has failed, as another system's does, it is not asked again. */
  async #copyInBulk(folder: string, signal?: AbortSignal): Promise<boolean> {
    const { from, to, exclude } = this.#options;
    const source = join(from, folder);
    if (this.#scratch === undefined || folder === "." || exclude.some((path) => isInside(path, source))) return false;
    if (listingOf(source).filter((entry) => entry.isDirectory()).length < MANY_FOLDERS) return false;
    // A `cp` that outlives this process must not write in the copy that a resume makes.
    const part = `${this.#scratch}-${randomUUID()}`;
    if (!(await succeeds("cp", [...CP_FLAGS, source, part], signal))) {
      await removeTree(part);
      signal?.throwIfAborted();
      this.#scratch = undefined;
      return false;
    }
    unlock(part);
    renameSync(part, join(to, folder));
    await this.#adapt(folder, signal);
    return true;
  }

  /** Copies again what `cp` has left as the original has it, and a copy must not. */
  async #adapt(folder: string, signal?: AbortSignal): Promise<void> {
    const { from, to } = this.#options;
    this.folders.add(folder);
    await this.#pauseIfDue(signal);
    for (const entry of listingOf(join(to, folder))) {
      const path = `${folder}/${fromRaw(entry.name)}`;
      if (entry.isDirectory()) {
        unlock(join(to, path));
        await this.#adapt(path, signal);
      } else if (
        !entry.isFile() ||
        entry.name === ".git" ||
        PYTEST_CACHE.test(path) ||
        namesItsProject(`${from}/${path}`)
      ) {
        unlinkSync(bytesOf(join(to, path)));
        await this.copy(path, signal);
      }
    }
  }

  async #pauseIfDue(signal?: AbortSignal): Promise<void> {
    if (performance.now() - this.#pausedAt < MAX_BLOCKING_MS) return;
    this.#pausedAt = performance.now();
    await setImmediate();
    signal?.throwIfAborted();
  }

  async #copyContents(folder: string, signal?: AbortSignal): Promise<void> {
    const paths = namesIn(join(this.#options.from, folder)).map((name) => join(folder, name));
    const entries = paths.map((path) => ({ path, stats: this.#entryOf(path) }));
    const files = entries.filter(({ stats }) => !stats?.isDirectory());
    while (files.length > 0) {
      // Nothing may still be writing when a failure is reported.
      const copies = await Promise.allSettled(
        files.splice(0, BATCH).map(({ path, stats }) => this.#copy(path, stats, signal)),
      );
      for (const copy of copies) if (copy.status === "rejected") throw copy.reason;
    }
    for (const { path, stats } of entries) if (stats?.isDirectory()) await this.#copy(path, stats, signal);
  }

  async #copyFile(source: string, target: string, stats: Stats): Promise<void> {
    const isLarge = stats.size > LARGE_FILE_BYTES;
    const content = !isLarge && namesItsProject(source) ? readFileSync(bytesOf(source)) : undefined;
    const text = content && isUtf8(content) && !content.includes(0) ? content.toString() : undefined;
    const relocated = text && relocateText(text, this.#options);
    if (relocated && relocated !== text) {
      // It gets a new time, so that Python does not use what it compiled from the old text.
      writeFileSync(bytesOf(target), relocated);
      return chmodSync(bytesOf(target), stats.mode);
    }
    // A file that may have existed is truncated first, and ext4 then writes it out at once, at several times the cost.
    await copyFile(bytesOf(source), bytesOf(target), constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
    utimesSync(bytesOf(target), stats.atimeMs / 1000, stats.mtimeMs / 1000);
  }
}

function listingOf(folder: string): Dirent[] {
  return readdirSync(bytesOf(folder), { encoding: "latin1", withFileTypes: true });
}

/** A copy's folders can all be written. */
function unlock(folder: string): void {
  const mode = entryAt(folder)?.mode ?? 0;
  if ((mode & 0o700) !== 0o700) chmodSync(bytesOf(folder), mode | 0o700);
}

/** Copies some paths of a folder to the same places in another, in place of what is there. */
export async function copyFiles(from: string, to: string, paths: readonly string[]): Promise<void> {
  const copier = new TreeCopier({ from, to, exclude: [] });
  for (const path of paths) {
    mkdirSync(bytesOf(dirname(join(to, path))), { recursive: true });
    await removeTree(join(to, path));
    await copier.copy(path);
  }
}
