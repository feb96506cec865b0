import { join } from "node:path";
import { statAt, textAt } from "./local-files.js";
import { ancestorsOf, resolveLinks, startingAt } from "./paths.js";

/** Where a repository keeps its things, as real paths. */
export interface GitLayout {
  /** The top of the work tree. */
  root: string;
  /** This work tree's own git folder. */
  gitDirectory: string;
  /** The folder that all work trees share, with the objects, configuration and hooks. */
  commonDirectory: string;
}

/** Finds the repository around a folder by reading files, since running git there would obey its configuration. */
export function findGitLayout(folder: string): GitLayout | undefined {
  const root = ancestorsOf(folder).find((ancestor) => statAt(join(ancestor, ".git")));
  if (root === undefined) return undefined;
  const pointer = /^gitdir: (.+)/.exec(textAt(join(root, ".git")))?.[1];
  const gitDirectory = resolveLinks(startingAt(root, pointer ?? ".git"));
  if (!statAt(join(gitDirectory, "HEAD"))) return undefined;
  const common = textAt(join(gitDirectory, "commondir")).trim();
  return { root, gitDirectory, commonDirectory: resolveLinks(startingAt(gitDirectory, common || ".")) };
}
