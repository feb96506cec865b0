import { constants, type Stats } from "node:fs";
import { copyFile, lstat, mkdir, readdir, readlink, symlink, utimes } from "node:fs/promises";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { isInside } from "@attractor/agent/internal";

export interface CopyOptions {
  /** The top of the original tree and of the copy. */
  readonly from: string;
  readonly to: string;
  /** Absolute paths that are left out. */
  readonly skip: ReadonlySet<string>;
  readonly signal?: AbortSignal;
}

const BATCH = 32;

/**
 * Copies one path of a tree, with modes and times, sharing blocks where the file system can. A real copy, unlike a link,
 * keeps a write from reaching the original, and makes the links in `node_modules` resolve to the copy's own source.
 */
export async function copyTree(path: string, options: CopyOptions): Promise<void> {
  const source = join(options.from, path);
  const target = join(options.to, path);
  options.signal?.throwIfAborted();
  if (options.skip.has(source)) return;
  try {
    await copyEntry(path, await lstat(source), source, target, options);
  } catch (error) {
    // Other stages and programs may be deleting files meanwhile.
    if (!(error instanceof Error && "code" in error && error.code === "ENOENT")) throw error;
  }
}

async function copyEntry(
  path: string,
  stats: Stats,
  source: string,
  target: string,
  options: CopyOptions,
): Promise<void> {
  if (stats.isSymbolicLink()) return symlink(retarget(source, await readlink(source), options), target);
  if (stats.isFile()) {
    await copyFile(source, target, constants.COPYFILE_FICLONE);
    return utimes(target, stats.atime, stats.mtime);
  }
  if (!stats.isDirectory()) return;
  await mkdir(target, { recursive: true, mode: stats.mode | 0o700 });
  const entries = await readdir(source, { withFileTypes: true });
  const files = entries.filter((entry) => !entry.isDirectory());
  for (let first = 0; first < files.length; first += BATCH) {
    await Promise.all(files.slice(first, first + BATCH).map(({ name }) => copyTree(join(path, name), options)));
  }
  for (const entry of entries) {
    if (entry.isDirectory()) await copyTree(join(path, entry.name), options);
  }
}

/** A link to a place inside the tree leads into the copy. One that leads out of it keeps its destination. */
function retarget(link: string, text: string, { from, to }: CopyOptions): string {
  const destination = resolve(dirname(link), text);
  if (!isInside(destination, from)) return destination;
  return isAbsolute(text) ? join(to, relative(from, destination)) : text;
}
