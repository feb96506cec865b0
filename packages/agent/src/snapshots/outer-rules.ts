import { homedir } from "node:os";
import { join, relative } from "node:path";
import picomatch from "picomatch";
import { findGitLayout } from "../environment/git-layout.js";
import { textAt } from "../environment/local-files.js";
import { ancestorsOf, isInside } from "../environment/paths.js";
import { fromRaw, type RawText, records } from "../git/raw-text.js";
import { IgnoreRules } from "../search/ignore-rules.js";
import { runGit } from "./run-git.js";

/** What decides a workspace's snapshots besides its own .gitignore files. A copy of the workspace is given the same. */
export interface OuterRules {
  /** Ignore patterns, relative to the workspace. */
  patterns: string[];
  /** Files that the user's repository tracks although they are ignored. */
  forced: RawText[];
}

/** Reads the rules of the repository around a workspace. The `excluded` folders are left out in any case. */
export async function readOuterRules(workspace: string, excluded: string[]): Promise<OuterRules> {
  const ours = excluded
    .filter((folder) => folder !== workspace && isInside(folder, workspace))
    .map((folder) => `/${relative(workspace, folder).replace(/[\\*?[ ]/g, "\\$&")}/`);
  const layout = findGitLayout(workspace);
  // A workspace that the repository ignores as a whole is no part of it.
  if (!layout || new IgnoreRules({ path: workspace, workingDirectory: workspace }).root !== layout.root) {
    return { patterns: ours, forced: [] };
  }

  const { PATH, HOME = homedir(), XDG_CONFIG_HOME } = process.env;
  const ask = async (...args: string[]): Promise<RawText> =>
    (await runGit(["-c", "core.fsmonitor=", ...args], workspace, { PATH, HOME, XDG_CONFIG_HOME })).stdout;
  const [configured, forced] = await Promise.all([
    ask("config", "--path", "core.excludesFile"),
    ask("ls-files", "-z", "--cached", "--ignored", "--exclude-standard"),
  ]);
  const personal = fromRaw(configured).trim() || join(XDG_CONFIG_HOME ?? join(HOME, ".config"), "git/ignore");
  const above = ancestorsOf(workspace).filter((folder) => folder !== workspace && isInside(folder, layout.root));
  const sources = [
    { folder: layout.root, file: personal },
    { folder: layout.root, file: join(layout.commonDirectory, "info/exclude") },
    ...above.reverse().map((folder) => ({ folder, file: join(folder, ".gitignore") })),
  ];
  const patterns = sources.flatMap(({ folder, file }) => {
    const way = relative(folder, workspace).split("/").filter(Boolean);
    const lines = textAt(file).split(/^\ufeff|\r?\n/);
    return lines.filter((line) => /^[^#]/.test(line)).flatMap((line) => seenFrom(way, line));
  });
  return { patterns: [...patterns, ...ours], forced: records(forced) };
}

/** Restates a pattern for the folder that lies `way` below the file in which it stands. */
function seenFrom(way: string[], pattern: string): string[] {
  const sign = pattern.startsWith("!") ? "!" : "";
  const body = pattern.slice(sign.length);
  if (!/\/./.test(body.trimEnd())) return [pattern];
  return remainders(way, body.replace(/^\//, "").split("/")).map((rest) => `${sign}/${rest}`);
}

function remainders([folder, ...way]: string[], parts: string[]): string[] {
  const [part, ...rest] = parts;
  if (!part) return [];
  if (folder === undefined) return [parts.join("/")];
  if (part === "**") return [...remainders(way, parts), ...remainders([folder, ...way], rest)];
  return picomatch.isMatch(folder, part, { dot: true, nobrace: true, noextglob: true }) ? remainders(way, rest) : [];
}
