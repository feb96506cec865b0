import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { statAt } from "./stat-at.js";

/** In a copy's git folder: the path of the checkout that it was made from. */
export const ORIGINAL_FILE = "attractor-original";

/** The nearest folder at or above a workspace that has `.attractor` or `.git`, or else the workspace. */
export function projectOf(workspace: string, userHome: string): string {
  const start = realOrResolved(workspace);
  return nearestWith([".attractor", ".git"], start, realOrResolved(userHome)) ?? start;
}

/** Like `projectOf`, but a folder in a copy or a git worktree stands for the same folder of the main checkout. */
export function mainProjectOf(workspace: string, userHome: string): string {
  const project = projectOf(workspace, userHome);
  const checkout = nearestWith([".git"], project, realOrResolved(userHome));
  return checkout === undefined ? project : join(mainCheckoutOf(originalOf(checkout)), relative(checkout, project));
}

/** A home folder that is kept in git is not the project of every folder in it. */
function nearestWith(names: readonly string[], start: string, userHome: string): string | undefined {
  for (let folder = start; folder !== userHome && folder !== dirname(folder); folder = dirname(folder)) {
    if (names.some((name) => existsSync(join(folder, name)))) return folder;
  }
  return undefined;
}

/** The checkout that a copy was made from, or else the checkout itself. */
export function originalOf(checkout: string): string {
  return contentOf(join(checkout, ".git", ORIGINAL_FILE)) || checkout;
}

/** A worktree's `.git` is a file that names a folder, whose `commondir` names the repository. A submodule's has none. */
function mainCheckoutOf(checkout: string): string {
  const own = /^gitdir: (.+)/.exec(contentOf(join(checkout, ".git")))?.[1];
  const common = own && contentOf(resolve(checkout, own, "commondir"));
  if (!own || !common) return checkout;
  const repository = realOrResolved(resolve(checkout, own, common));
  return basename(repository) === ".git" ? dirname(repository) : repository;
}

function contentOf(path: string): string {
  return statAt(path)?.isFile() ? readFileSync(path, "utf8").trim() : "";
}

export function realOrResolved(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}
