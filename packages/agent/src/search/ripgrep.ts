import { spawn } from "node:child_process";
import { isAbsolute, join, relative } from "node:path";
import { textAt } from "../environment/local-files.js";
import { codeOf } from "../environment/system-error.js";
import { IgnoreRules } from "./ignore-rules.js";
import type { SearchScope } from "./query.js";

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

/** Takes the next part of the output, and may ask for no more. */
type Receiver = (text: string) => "enough" | undefined;

/** Runs ripgrep and returns its output, or undefined if it is not installed or does not understand the arguments. */
export async function ripgrep(args: string[], cwd: string, scope: SearchScope): Promise<string | undefined> {
  const pieces: string[] = [];
  return (await stream(args, cwd, scope, (text) => void pieces.push(text))) ? pieces.join("") : undefined;
}

/**
 * Has ripgrep list files below a directory, and passes on their paths from there. Resolves to whether that worked.
 * It starts from the root of the ignore rules, the only place from which every version applies them correctly.
 */
export function ripgrepFiles(args: string[], scope: SearchScope, onFile: Receiver): Promise<boolean> {
  const { root } = new IgnoreRules(scope);
  const way = relative(root, scope.path);
  const prefix = way && `${way}/`;
  let unfinished = "";
  return stream([...WALK, ...patternAfterMark(root), ...exclusionsBeside(way), ...args], root, scope, (text) => {
    const paths = (unfinished + text).split("\0");
    unfinished = paths.pop() ?? "";
    return paths.some((path) => path.startsWith(prefix) && onFile(path.slice(prefix.length))) ? "enough" : undefined;
  });
}

function stream(args: string[], cwd: string, scope: SearchScope, receive: Receiver): Promise<boolean> {
  // A relative entry would let the searched folder supply the program.
  const PATH = scope.searchPath?.split(":").filter(isAbsolute).join(":");
  return new Promise((resolve, reject) => {
    const child = spawn("rg", ["--no-config", "--no-messages", "--null", ...args], {
      cwd,
      env: { PATH },
      signal: scope.signal,
      stdio: ["ignore", "pipe", "pipe"],
    });
    let complained = false;
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      try {
        if (child.killed || !receive(text)) return;
        resolve(true);
      } catch (error) {
        reject(error);
      }
      child.kill();
    });
    child.stderr.on("data", () => {
      complained = true;
    });
    child.on("error", (error) => (codeOf(error) === "ABORT_ERR" ? reject(error) : resolve(false)));
    // Status 2 with no message means only that some file could not be read.
    child.on("close", (status) => resolve(status !== null && !(status > 1 && complained)));
  });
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
