import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { codeOf } from "./system-error.js";

const MAX_LINKS = 40;

/** Puts a path below a base without tidying it, since only the file system knows where "link/.." leads. */
export function startingAt(base: string, path: string): string {
  return isAbsolute(path) ? path : `${base}/${path}`;
}

/** Resolves every link in an absolute path, also where the path, or a link's target, does not exist yet. */
export function resolveLinks(path: string): string {
  return resolveWithin(path, { linksLeft: MAX_LINKS });
}

function resolveWithin(path: string, budget: { linksLeft: number }): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!["ENOENT", "ENOTDIR", "EACCES", "ELOOP"].includes(codeOf(error) ?? "")) throw error;
  }
  const parent = resolveWithin(dirname(path), budget);
  const name = basename(path);
  const resolved = join(parent, name);
  const target = linkTarget(resolved);
  // A loop of links stays as it is, and fails when it is used.
  if (target === undefined || budget.linksLeft-- <= 0) return resolved;
  return resolveWithin(startingAt(parent, target), budget);
}

/** Where a link points, or undefined for anything else. */
export function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** Whether an absolute, resolved path is a folder or lies below it. */
export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** A path as people and models like to see it: relative if it is below the folder, else absolute. */
export function shownFrom(folder: string, path: string): string {
  if (path === folder) return ".";
  return isInside(path, folder) ? path.slice(folder === "/" ? 1 : folder.length + 1) : path;
}

/** An absolute path and the folders above it, nearest first. */
export function ancestorsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [path] : [path, ...ancestorsOf(parent)];
}
