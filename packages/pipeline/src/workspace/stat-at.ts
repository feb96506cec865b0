import { type BigIntStats, existsSync, statSync } from "node:fs";

/** What is at a path, if anything. `statSync` alone throws for a path that leads through a file or a loop of links. */
export function statAt(path: string): BigIntStats | undefined {
  return existsSync(path) ? statSync(path, { bigint: true, throwIfNoEntry: false }) : undefined;
}

export function isFolder(path: string): boolean {
  return statAt(path)?.isDirectory() ?? false;
}

/** Something that changes whenever the file at a path is written. */
export function stampOf(path: string): string {
  const stats = statAt(path);
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeNs}` : "absent";
}
