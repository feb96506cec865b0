import { basename, dirname, join } from "node:path";
import type { GrepMatch, GrepOptions, GrepResult } from "../environment/execution-environment.js";
import { fileInfoAt, readBytesAt } from "../environment/local-files.js";
import { shownFrom } from "../environment/paths.js";
import { isBinary } from "../text/file-encoding.js";
import { globMatcher } from "./glob-matcher.js";
import { grepWithRipgrep } from "./grep-with-ripgrep.js";
import type { GrepQuery, SearchScope } from "./query.js";

const DEFAULT_MAX_RESULTS = 100;

/** Searches with ripgrep, or in JavaScript if ripgrep is missing or does not know the pattern's syntax. */
export async function grep(pattern: string, scope: SearchScope, options: GrepOptions): Promise<GrepResult> {
  const { maxResults = DEFAULT_MAX_RESULTS, outputMode = "content", caseInsensitive = false, globFilter } = options;
  const isFile = fileInfoAt(scope.path)?.kind !== "directory";
  if (isFile && isBinary(await readBytesAt(scope.path, { start: 0, end: 8192 }))) {
    throw new Error(`${scope.path} is a binary file.`);
  }
  const folder = join(isFile ? dirname(scope.path) : scope.path, "/");
  const shown = (name: string): string => shownFrom(scope.workingDirectory, folder + name);
  const passesFilter = globFilter && !isFile ? fileFilter(globFilter, shown) : () => true;
  const mayRead = (path: string): boolean => scope.isVisible(path) && options.mayRead?.(path) !== false;

  const query: GrepQuery = {
    pattern,
    caseInsensitive,
    outputMode,
    globFilter,
    folder,
    onlyFile: isFile ? basename(scope.path) : undefined,
    wanted: maxResults + 1,
    accepts: (name) => passesFilter(name) && mayRead(folder + name),
  };
  const found: GrepMatch[] =
    (await grepWithRipgrep(query, scope)) ??
    (await (await import("./grep-in-javascript.js")).grepInJavaScript(query, scope));
  return {
    matches: found.slice(0, maxResults).map((match) => ({ ...match, path: shown(match.path) })),
    more: found.length > maxResults,
  };
}

/** A filter with a slash may start at the searched folder or at the working directory; one without matches any name. */
function fileFilter(filter: string, shown: (name: string) => string): (name: string) => boolean {
  const negated = filter.startsWith("!");
  const pattern = filter.replace(/^!?(\.?\/)?/, "").replace(/\/$/, "/**");
  const matches = globMatcher(pattern || "**", { dot: true, basename: !filter.includes("/") });
  return (name) => (matches(name) || matches(shown(name))) !== negated;
}
