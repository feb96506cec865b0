import type { GrepMatch } from "../environment/execution-environment.js";
import { type GrepQuery, MAX_LINE_CHARACTERS, reportedLine } from "./grep-query.js";
import { ripgrep, ripgrepTree } from "./ripgrep.js";
import type { SearchScope } from "./search-scope.js";

const FILES_A_CALL = 128;

/**
 * Finds the files that match, in parallel and so in any order, then reads lines from only the first few of them.
 * That makes the results the same every time, and keeps a pattern that matches everywhere cheap.
 */
export async function grepWithRipgrep(query: GrepQuery, scope: SearchScope): Promise<GrepMatch[] | undefined> {
  const search = ["--crlf", ...(query.caseInsensitive ? ["--ignore-case"] : []), `--regexp=${query.pattern}`];
  const listing = [...search, "--files-with-matches"];
  const matching = query.onlyFile
    ? (await ripgrep([...listing, "--", `./${query.onlyFile}`], query.folder, scope))?.split("\0").slice(0, -1)
    : await ripgrepTree([...listing, ...fileTypes(query.globFilter)], scope);
  if (!matching) return undefined;
  const files = query.select(matching.map(withoutDot)).slice(0, query.wanted);
  if (query.outputMode === "files_with_matches") return files.map((path) => ({ path }));

  const counting = query.outputMode === "count";
  // UTF-8 takes up to three bytes for each of JavaScript's characters.
  const clipping = [`--max-columns=${3 * MAX_LINE_CHARACTERS + 8}`, "--max-columns-preview"];
  const format = counting ? ["--count"] : ["--line-number", `--max-count=${query.wanted}`, ...clipping];
  const matches: GrepMatch[] = [];
  for (let start = 0; start < files.length && matches.length < query.wanted; start += FILES_A_CALL) {
    const batch = files.slice(start, start + FILES_A_CALL).map((name) => `./${name}`);
    const args = [...search, ...format, "--text", "--with-filename", "--threads=1", "--", ...batch];
    const output = await ripgrep(args, query.folder, scope);
    if (output === undefined) return undefined;
    for (const [, name = "", number, text = ""] of output.matchAll(/([^\0]+)\0(\d+):?([^\n]*)\n/g)) {
      const found = counting ? { count: Number(number) } : { line: Number(number), text: reportedLine(text) };
      if (matches.push({ path: withoutDot(name), ...found }) === query.wanted) break;
    }
  }
  return matches;
}

function withoutDot(name: string): string {
  return name.startsWith("./") ? name.slice(2) : name;
}

/** Passes a filter on extensions as a file type, which unlike --glob does not override the ignore rules. */
function fileTypes(filter: string | undefined): string[] {
  const extensions = /^(?:\*\*\/)?\*\.(?:(\w+)|\{(\w+(?:,\w+)+)\})$/.exec(filter ?? "");
  const list = extensions?.[1] ?? extensions?.[2];
  if (!list) return [];
  return [...list.split(",").map((extension) => `--type-add=wanted:*.${extension}`), "--type=wanted"];
}
