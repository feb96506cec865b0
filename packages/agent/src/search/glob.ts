import { statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { shownFrom } from "../environment/paths.js";
import { globMatcher } from "./glob-matcher.js";
import { byCodeUnit, type SearchScope } from "./query.js";
import { ripgrepFiles } from "./ripgrep.js";

const FILES_BETWEEN_YIELDS = 4096;

/** Splits a pattern into the folders that it spells out and the rest, so that the search can start further down. */
export function splitPattern(pattern: string): { base: string; rest: string } {
  const plain = /^[^*?[{(!\\]*\//.exec(pattern)?.[0] ?? "";
  return { base: plain || ".", rest: pattern.slice(plain.length) || "*" };
}

/** The files that match a pattern, newest first. */
export async function glob(pattern: string, scope: SearchScope): Promise<string[]> {
  const matches = globMatcher(pattern, { dot: true });
  const folder = join(scope.path, "/");
  const found: { path: string; modified: number }[] = [];
  // Synchronous calls are several times cheaper than the thread pool's, and here they overlap with the walk.
  const consider = (name: string): undefined => {
    const path = folder + name;
    if (matches(name) && scope.isVisible(path)) found.push({ path, modified: modifiedAt(path) });
  };

  if (!(await ripgrepFiles(["--files"], scope, consider))) {
    found.length = 0;
    const { walkFiles } = await import("./walk-files.js");
    for (const [index, name] of (await walkFiles(scope)).entries()) {
      if (index % FILES_BETWEEN_YIELDS === 0) await yieldToEventLoop(undefined, { signal: scope.signal });
      consider(name);
    }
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
