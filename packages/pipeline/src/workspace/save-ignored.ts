import { lstat, mkdir, readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { copyTree } from "./copy-tree.js";

/** Installing or running something makes these again. */
const REMADE = new Set(["node_modules", "__pycache__", ".pytest_cache", ".venv", ".cache"]);

/** Copies the files at or below `paths` that have changed since a time, and resolves to those of `paths` that had any. */
export async function saveChangedFiles(
  from: string,
  to: string,
  paths: readonly string[],
  sinceMs: number,
): Promise<string[]> {
  async function save(path: string): Promise<boolean> {
    if (REMADE.has(basename(path))) return false;
    const stats = await lstat(join(from, path)).catch(() => undefined);
    if (stats?.isDirectory()) {
      let saved = false;
      for (const name of await readdir(join(from, path))) saved = (await save(join(path, name))) || saved;
      return saved;
    }
    if (!stats?.isFile() || stats.ctimeMs <= sinceMs) return false;
    await mkdir(dirname(join(to, path)), { recursive: true });
    await copyTree(path, { from, to, skip: new Set() });
    return true;
  }

  const changed: string[] = [];
  for (const path of paths) if (await save(path)) changed.push(path);
  return changed;
}
