import { readdirSync } from "node:fs";
import { join } from "node:path";
import { findGitLayout, type GitLayout } from "../environment/git-layout.js";
import { statAt, textAt } from "../environment/local-files.js";
import { resolveLinks, startingAt } from "../environment/paths.js";

const PROJECT_SETTINGS = ".attractor/config.toml";
/** What git reads in a git folder to decide which programs to run, or where else to look for that. */
const GIT_SETTINGS = ["config", "config.worktree", "commondir", "hooks"];

/**
 * The real paths through which a write could later run code outside the sandbox, or loosen its own bounds:
 * git's hooks and configuration, and Attractor's. They need not exist.
 */
export function protectedPathsOf(workspace: string, home: string): string[] {
  const layout = findGitLayout(workspace);
  const personal = [".gitconfig", ".config/git", ".config/attractor"].map((name) => join(home, name));
  const paths = [join(workspace, PROJECT_SETTINGS), ...personal, ...(layout ? gitSettings(layout, home) : [])];
  return [...new Set(paths.map((path) => resolveLinks(path)))];
}

/** Whether a path, given from a folder in which edits are free, is by its name one of those, in any nested project. */
export function hasProtectedName(relativePath: string): boolean {
  const path = `/${relativePath.toLowerCase()}`;
  // Clearing a stale lock is routine, and no setting lives in one.
  if (path.endsWith(".lock")) return false;
  return `${path}/`.includes("/.git/") || path.endsWith(`/${PROJECT_SETTINGS}`);
}

function gitSettings({ root, gitDirectory, commonDirectory }: GitLayout, home: string): string[] {
  const folders = [gitDirectory, ...gitFoldersBelow(commonDirectory)];
  const configurations = [join(home, ".gitconfig"), join(commonDirectory, "config")].map(textAt).join("\n");
  const hookFolders = [...configurations.matchAll(/^\s*hooksPath\s*=\s*"?([^"\r\n]*[^"\s])/gim)].map(([, path = ""]) =>
    // Husky's generated hooks only call the scripts in the folder above them.
    startingAt(root, path.replace(/^~(?=\/)/, () => home).replace(/(\.husky)\/_\/?$/, "$1")),
  );
  return [
    ...folders.flatMap((folder) => GIT_SETTINGS.map((name) => join(folder, name))),
    ...hookFolders.filter((folder) => resolveLinks(folder) !== root),
    ...(statAt(join(root, ".git"))?.isFile() ? [join(root, ".git")] : []),
  ];
}

/** A git folder, and those of its submodules and linked work trees. */
function gitFoldersBelow(folder: string): string[] {
  if (statAt(join(folder, "HEAD"))) {
    return [folder, ...["modules", "worktrees"].flatMap((name) => gitFoldersBelow(join(folder, name)))];
  }
  const entries = statAt(folder)?.isDirectory() ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).flatMap(({ name }) => gitFoldersBelow(join(folder, name)));
}
