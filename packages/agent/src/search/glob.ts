import { statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import picomatch from "picomatch";
import { shownFrom } from "../environment/paths.js";
import { ripgrepTree } from "./ripgrep.js";
import { byCodeUnit, type SearchScope } from "./search-scope.js";

const FILES_A_TURN = 4096;

/** Splits a pattern into the folders that it spells out and the rest, so that the search can start further down. */
export function splitPattern(pattern: string): { base: string; rest: string } {
  const plain = /^[^*?[{(!\\]*\//.exec(pattern)?.[0] ?? "";
  return { base: plain || ".", rest: pattern.slice(plain.length) || "*" };
}

/** The files that match a pattern, newest first. */
export async function glob(pattern: string, scope: SearchScope): Promise<string[]> {
  const matches = picomatch(pattern, { dot: true });
  const names = (await ripgrepTree(["--files"], scope)) ?? (await (await import("./walk-files.js")).walkFiles(scope));

  const folder = join(scope.path, "/");
  const found: { path: string; modified: number }[] = [];
  for (const name of names) {
    const path = folder + name;
    if (!matches(name) || !scope.isVisible(path)) continue;
    // Synchronous calls are several times cheaper than the thread pool's, so we pause now and then instead.
    if (found.push({ path, modified: modifiedAt(path) }) % FILES_A_TURN > 0) continue;
    await nextTurn(undefined, { signal: scope.signal });
  }
  found.sort((a, b) => b.modified - a.modified || byCodeUnit(a.path, b.path));
  return found.map(({ path }) => shownFrom(scope.workingDirectory, path));
}

function modifiedAt(path: string): number {
  try {
    return statSync(path).mtimeMs;
  } catch {
    return 0;
  }
}
