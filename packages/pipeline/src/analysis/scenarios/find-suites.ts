import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { ScenarioError } from "./scenario.js";
import { scenarioPaths } from "./scenario-file.js";

/**
 * One path for each pipeline among these files and in these folders, or else in the current one. A folder's pipelines
 * are found by their scenario files, unless those `withoutScenarios` are wanted too.
 */
export function findSuites(paths: readonly string[], { withoutScenarios = false } = {}): string[] {
  const found = findFiles(paths.length > 0 ? paths : ["."], withoutScenarios ? ".dot" : ".test.toml");
  const misnamed = found.find((path) => path.endsWith(".toml") && scenarioPaths(path).file !== path);
  if (misnamed) {
    throw new ScenarioError(
      `The scenarios of NAME.dot belong in NAME.test.toml beside it, and ${misnamed} is not so named.`,
    );
  }
  return [...new Map(found.map((path) => [resolve(scenarioPaths(path).file), path])).values()];
}

/** The files that were named, and in the folders that were named those whose name has this ending. */
function findFiles(paths: readonly string[], ending: string): string[] {
  return paths.flatMap((path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw new ScenarioError(`There is no file or folder ${path}.`);
    if (!stats.isDirectory()) return path;
    const found = filesIn(path, ending);
    if (found.length > 0) return found;
    const advice = ending === ".dot" ? "" : " `attractor test --generate PIPELINE` writes one.";
    throw new ScenarioError(`There is no *${ending} file in ${path === "." ? "this folder" : path}.${advice}`);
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
