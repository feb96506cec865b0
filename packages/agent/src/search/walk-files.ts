import { type Dirent, readdir } from "node:fs";
import { join } from "node:path";
import fastGlob from "fast-glob";
import { IgnoreRules } from "./ignore-rules.js";
import type { SearchScope } from "./query.js";

type Done<Entry> = (error: NodeJS.ErrnoException | null, entries: Entry[]) => void;

/** The files below a directory that are not ignored, as paths from it. Links are not followed. */
export async function walkFiles(scope: SearchScope): Promise<string[]> {
  const rules = new IgnoreRules(scope);

  // fast-glob knows nothing of .gitignore, so it is given a file system in which ignored entries do not exist.
  function readVisible(folder: string, options: { withFileTypes: true }, done: Done<Dirent>): void;
  function readVisible(folder: string, done: Done<string>): void;
  function readVisible(folder: string, second: { withFileTypes: true } | Done<string>, done?: Done<Dirent>): void {
    readdir(folder, { withFileTypes: true }, (error, entries = []) => {
      const wanted = scope.signal?.aborted ? [] : entries;
      const visible = wanted.filter((entry) => !rules.ignores(join(folder, entry.name), entry.isDirectory()));
      if (typeof second !== "function") return done?.(error, visible);
      const names = visible.map(({ name }) => name);
      second(error, names);
    });
  }

  const options = { cwd: scope.path, dot: true, followSymbolicLinks: false, suppressErrors: true };
  const files = await fastGlob("**", { ...options, fs: { readdir: readVisible } });
  scope.signal?.throwIfAborted();
  return files;
}
