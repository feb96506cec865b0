import { basename, join } from "node:path";
import { isRemade } from "@attractor/agent/internal";
import { entryAt, namesIn } from "./entries.js";

/** The files at or below a path of a copy that were written after a time, but for dependencies, caches and git's own. */
export function writtenSince(top: string, path: string, sinceMs: number): string[] {
  const stats = entryAt(join(top, path));
  if (!stats || basename(path) === ".git" || isRemade(join(top, path), stats.isDirectory())) return [];
  if (!stats.isDirectory()) return stats.isFile() && stats.ctimeMs > sinceMs ? [path] : [];
  return namesIn(join(top, path)).flatMap((name) => writtenSince(top, join(path, name), sinceMs));
}
