// A program that the user names, such as a notifier or an MCP server, needs the user's network and logins. It may have
// them only if it runs nothing that a model wrote. So it is confined if it uses the workspace, and else kept away from it.
import { lstatSync } from "node:fs";
import { basename, isAbsolute, join, resolve } from "node:path";
import { isInside, resolveLinks } from "../environment/paths.js";
import type { Variables } from "../local/variables.js";

/** Where a program would start. */
export interface Surroundings {
  readonly cwd: string;
  /** The real paths of the folders that models can write. */
  readonly writable: readonly string[];
  readonly env: Record<string, string | undefined>;
}

/** It is confined `because` of one of its words, or it runs as the user: where it would, or in an empty folder. */
export type Placement = { readonly place: "sandbox"; readonly because: string } | { readonly place: "here" | "apart" };

/** These run what the project's own files tell them to. */
const PROJECT_TOOL = /^(?:npm|pnpm|yarn|make|just|task|cargo|go|poetry|pipenv|bundle|rake|mvn|gradle|composer|mix)$/;
/** These look for code, or for where to fetch it, in the folder in which they start. */
const LAUNCHER =
  /^(?:npx|pnpx|bunx?|uvx?|pipx|node|tsx|ts-node|deno|python[\d.]*|ruby|perl|php|java|dotnet|env|(?:ba|da|z)?sh)$/;
/** These take nothing in their folder for code or for settings. */
const PLAIN =
  /^(?:echo|printf|test|\[|true|false|exit|sleep|date|env|cat|grep|head|tail|tee|touch|jq|curl|mail|say|logger|notify-send|terminal-notifier)$/;
const CURL_SETTINGS = /^(?:-[a-zA-Z]*K|--config)/;

/** Where a server is to run. An installed one stays in the workspace, which is what most are about. */
export function placeProgram(argv: readonly string[], given: Variables, around: Surroundings): Placement {
  const [program = "", first = ""] = argv;
  const because = codeIn(argv, around) ?? Object.values(given).find((value) => namesWritable(value, around));
  if (because !== undefined) return { place: "sandbox", because };
  const loads = LAUNCHER.test(basename(program)) || PROJECT_TOOL.test(basename(program));
  return { place: loads && !isAbsolute(first) && isWritable(around.cwd, around) ? "apart" : "here" };
}

/** Where a command line is to run. Only one whose programs are all known to be plain stays in the workspace. */
export async function placeCommandLine(line: string, around: Surroundings): Promise<Placement> {
  const { readShellScript } = await import("../permissions/shell-script.js");
  const script = readShellScript(line);
  if (!script || script.isTooDeep) return { place: "sandbox", because: line };
  const expand = ({ value }: { value: string }): string =>
    value.replace(/^~(?=\/)/, "$HOME").replace(/\$\{?(\w+)\}?/g, (text, name) => variableOf(name, around) ?? text);
  const commands = script.commands.map(({ words }) => words.map(expand));
  const files = script.redirections.map(({ target }) => expand(target));
  const others = commands.filter(
    ([name = "", ...args]) => !PLAIN.test(name) || args.some((each) => CURL_SETTINGS.test(each)),
  );
  const isPlain = others.length === 0 && !script.unclear;
  // A link in the workspace could turn `>> log` or `curl -d @report` on any file of the user's.
  const because = isPlain
    ? [...commands.flat(), ...files].find((word) => pathsIn(word).some((path) => mayBeLink(path, around)))
    : (others.map((argv) => codeIn(argv, around)).find(Boolean) ??
      [...commands.flat(), ...files].find((word) => namesFile(word, around)) ??
      files.find((file) => !isAbsolute(file) && isWritable(file, around)));
  return because === undefined ? { place: isPlain ? "here" : "apart" } : { place: "sandbox", because };
}

/** The variables less those that lead into the workspace, with a search path that does not. */
export function variablesApart(around: Surroundings): Variables {
  const kept = Object.entries(around.env).flatMap(([name, value]) =>
    value === undefined || (name !== "HOME" && namesWritable(value, around)) ? [] : [[name, value]],
  );
  const folders = searchPath(around).filter((folder) => isAbsolute(folder) && !isWritable(folder, around));
  return { ...Object.fromEntries(kept), PATH: folders.join(":") || "/usr/bin:/bin" };
}

/** The word by which a command may run something of the workspace. */
function codeIn([program = "", ...args]: readonly string[], around: Surroundings): string | undefined {
  const name = basename(program);
  const places = program.includes("/") ? [program] : searchPath(around).map((folder) => join(folder, program));
  const found = places.find((path) => program.includes("/") || entryAt(path, around));
  const runsProject = PROJECT_TOOL.test(name) ? !args.includes("dlx") : /^(?:uv|bun)$/.test(name) && args[0] === "run";
  if ((found && isWritable(found, around)) || (runsProject && isWritable(around.cwd, around))) return program;
  const isInstalled = (word: string): boolean =>
    /^(?:p?npx|bunx)$/.test(name) &&
    ["", ".bin"].some((folder) => namesFile(join("node_modules", folder, word), around));
  return args.find((word) => namesFile(word, around) || (word !== "" && isInstalled(word)));
}

/** A folder's bare name, such as `build`, is more likely a word of a message. */
function namesFile(word: string, around: Surroundings): boolean {
  const isFile = (path: string): boolean => {
    const entry = entryAt(path, around);
    return /^\.\.?(?:\/|$)/.test(path) || (entry !== undefined && (path.includes("/") || !entry.isDirectory()));
  };
  return namesWritable(word, around) || pathsIn(word).some((path) => isFile(path) && isWritable(path, around));
}

function namesWritable(text: string, around: Surroundings): boolean {
  const paths = [text, ...text.replaceAll("file://", " ").split(/[\s:=@"'(),]/)].filter(isAbsolute);
  return paths.some((path) => isWritable(path, around));
}

function mayBeLink(path: string, around: Surroundings): boolean {
  const named = resolve(around.cwd, path);
  return isWritable(named, around) && (/^[^\s:]*\*\S*$/.test(path) || realOf(named) !== named);
}

/** As in `--config=FILE` and `-d @FILE`. */
function pathsIn(word: string): string[] {
  return [word, word.replace(/^.*[=@<]/, "")].filter(Boolean);
}

function isWritable(path: string, { cwd, writable }: Surroundings): boolean {
  const named = resolve(cwd, path);
  return [named, realOf(named)].some((each) => writable.some((folder) => isInside(each, folder)));
}

function variableOf(name: string, { env, cwd }: Surroundings): string | undefined {
  return name === "PWD" ? cwd : env[name];
}

function searchPath({ env }: Surroundings): string[] {
  return (env.PATH ?? "").split(":");
}

/** Most words are no paths, and some cannot even be looked up. */
function entryAt(path: string, { cwd }: Surroundings): ReturnType<typeof lstatSync> {
  try {
    return lstatSync(resolve(cwd, path));
  } catch {
    return undefined;
  }
}

function realOf(path: string): string {
  try {
    return resolveLinks(path);
  } catch {
    return path;
  }
}
