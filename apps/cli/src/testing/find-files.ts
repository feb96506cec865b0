import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../usage-error.js";

/** The files that were named, and in the folders that were named those whose name has this ending. */
export function findFiles(paths: readonly string[], ending: string): string[] {
  return paths.flatMap((path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw new UsageError(`There is no file or folder ${path}.`);
    if (!stats.isDirectory()) return path;
    const found = filesIn(path, ending);
    if (found.length > 0) return found;
    const advice = ending === ".dot" ? "" : " `attractor test --generate PIPELINE` writes one.";
    throw new UsageError(`There is no *${ending} file in ${path === "." ? "this folder" : path}.${advice}`);
  });
}

function filesIn(folder: string, ending: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => a.name.localeCompare(b.name, "en"));
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return entry.name.endsWith(ending) ? path : [];
    const isForeign = entry.name === "node_modules" || (entry.name.startsWith(".") && entry.name !== ".attractor");
    return isForeign ? [] : filesIn(path, ending);
  });
}
