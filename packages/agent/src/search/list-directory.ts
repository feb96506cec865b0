import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { DirEntry } from "../environment/execution-environment.js";
import { fileInfoAt } from "../environment/local-files.js";
import { IgnoreRules } from "./ignore-rules.js";
import { byCodeUnit, type SearchScope } from "./query.js";

/** Lists a tree, each folder before its contents. Ignored folders and links are listed but not entered. */
export async function listDirectory(scope: SearchScope, depth: number): Promise<DirEntry[]> {
  if (fileInfoAt(scope.path)?.kind !== "directory") throw new Error(`${scope.path} is not a directory.`);
  const rules = new IgnoreRules(scope);

  async function list(prefix: string, levels: number): Promise<DirEntry[]> {
    const entries = await readdir(join(scope.path, prefix), { withFileTypes: true });
    const branches = entries
      .sort((a, b) => byCodeUnit(a.name, b.name))
      .map(async (entry): Promise<DirEntry[]> => {
        const name = prefix + entry.name;
        const path = join(scope.path, name);
        if (!entry.isDirectory()) return [describeFile(name, path)];
        const enter = levels > 1 && scope.isVisible(path) && !rules.ignores(path, true);
        // A folder that we may not read is shown as empty.
        const below = enter ? await list(`${name}/`, levels - 1).catch(() => []) : [];
        return [{ name, isDirectory: true }, ...below];
      });
    return (await Promise.all(branches)).flat();
  }
  return list("", depth);
}

function describeFile(name: string, path: string): DirEntry {
  try {
    const info = fileInfoAt(path);
    return { name, isDirectory: info?.kind === "directory", ...(info?.kind === "file" && { size: info.size }) };
  } catch {
    return { name, isDirectory: false };
  }
}
