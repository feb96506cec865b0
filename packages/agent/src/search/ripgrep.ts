import { spawn } from "node:child_process";
import { isAbsolute, join, relative } from "node:path";
import { textAt } from "../environment/local-files.js";
import { codeOf } from "../environment/system-error.js";
import { IgnoreRules } from "./ignore-rules.js";
import type { SearchScope } from "./search-scope.js";

/** .gitignore files alone decide what is skipped, as they do in the search that runs without ripgrep. */
const WALK = [
  "--hidden",
  "--no-require-git",
  "--no-ignore-parent",
  "--no-ignore-dot",
  "--no-ignore-global",
  "--no-ignore-exclude",
  "--glob=!.git",
];

/** Runs ripgrep and returns its output, or undefined if it is not installed or does not understand the arguments. */
export function ripgrep(args: string[], cwd: string, scope: SearchScope): Promise<string | undefined> {
  // A relative entry would let the searched folder supply the program.
  const PATH = scope.searchPath?.split(":").filter(isAbsolute).join(":");
  return new Promise((resolve, reject) => {
    const child = spawn("rg", ["--no-config", "--no-messages", "--null", ...args], {
      cwd,
      env: { PATH },
      signal: scope.signal,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const chunks: Buffer[] = [];
    let complained = false;
    child.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
    child.stderr.on("data", () => {
      complained = true;
    });
    child.on("error", (error) => (codeOf(error) === "ABORT_ERR" ? reject(error) : resolve(undefined)));
    // Status 2 with no message means only that some file could not be read.
    child.on("close", (status) => {
      const failed = status === null || (status > 1 && complained);
      resolve(failed ? undefined : Buffer.concat(chunks).toString());
    });
  });
}

/**
 * Has ripgrep walk a directory, and splits its output into records that start with a path from that directory.
 * It starts from the root of the ignore rules, the only place from which every version applies them correctly.
 */
export async function ripgrepTree(args: string[], scope: SearchScope, separator = "\0"): Promise<string[] | undefined> {
  const { root } = new IgnoreRules(scope);
  const way = relative(root, scope.path);
  const output = await ripgrep([...WALK, ...patternAfterMark(root), ...exclusionsBeside(way), ...args], root, scope);
  const prefix = way && `${way}/`;
  return output
    ?.split(separator)
    .filter((record) => record !== "" && record.startsWith(prefix))
    .map((record) => record.slice(prefix.length));
}

/** ripgrep 13 takes a byte order mark for part of the first pattern. git skips it. */
function patternAfterMark(root: string): string[] {
  const pattern = /^\ufeff([^#!\s].*)/.exec(textAt(join(root, ".gitignore")))?.[1];
  return pattern ? [`--glob=!${pattern.trimEnd()}`] : [];
}

/** Globs that exclude what branches off a path. One that included the path would override the ignore rules. */
function exclusionsBeside(way: string): string[] {
  const plain = /^[\w./-]*/.exec(way && `${way}/`)?.[0] ?? "";
  return [...plain].map((character, index) => {
    const other = character === "/" ? "?" : `[!${character}]`;
    return `--glob=!/${plain.slice(0, index)}${other}*`;
  });
}
