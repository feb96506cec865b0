import type { GrepMatch } from "../environment/execution-environment.js";
import { type GrepQuery, inWalkOrder, MAX_LINE_CHARACTERS, reportedLine, type SearchScope } from "./query.js";
import { ripgrep, ripgrepFiles } from "./ripgrep.js";

const FILES_A_CALL = 128;

/** With this many times more files matching than are wanted, a sorted walk soon has enough. */
const COMMON = 10;

/** Finds the first files that match, then reads lines from only those, so that results are the same every time. */
export async function grepWithRipgrep(query: GrepQuery, scope: SearchScope): Promise<GrepMatch[] | undefined> {
  const search = ["--crlf", ...(query.caseInsensitive ? ["--ignore-case"] : []), `--regexp=${query.pattern}`];
  const files = await firstFiles([...search, "--files-with-matches"], query, scope);
  if (!files) return undefined;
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

/** A parallel walk is fastest for a rare pattern. It finds files in any order, so it is dropped for a common one. */
async function firstFiles(listing: string[], query: GrepQuery, scope: SearchScope): Promise<string[] | undefined> {
  const { onlyFile, wanted } = query;
  if (onlyFile) {
    const output = await ripgrep([...listing, "--", `./${onlyFile}`], query.folder, scope);
    return output === undefined ? undefined : output ? [onlyFile].filter(query.accepts) : [];
  }
  async function collect(order: string[], limit: number): Promise<string[] | undefined> {
    const files: string[] = [];
    const onFile = (name: string): "enough" | undefined =>
      query.accepts(name) && files.push(name) >= limit ? "enough" : undefined;
    return (await ripgrepFiles([...listing, ...fileTypes(query.globFilter), ...order], scope, onFile))
      ? files
      : undefined;
  }
  const files = await collect([], COMMON * wanted);
  if (files?.length === COMMON * wanted) return collect(["--sort=path"], wanted);
  return files && inWalkOrder(files).slice(0, wanted);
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
