import { existsSync } from "node:fs";
import { mkdir, realpath, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { listPaths } from "../record/list-paths.js";
import { RunError } from "../record/run-error.js";
import type { Worktree } from "../record/settings.js";
import { copyTree } from "./copy-tree.js";
import { type Git, orNothing } from "./git.js";

const COPIED_IN = "attractor-copied-in";

export interface NewWorktree {
  readonly runId: string;
  /** A folder of the user's checkout. */
  readonly cwd: string;
  readonly directory: string;
  /** The commit to begin at. By default, the checkout's. */
  readonly base?: string;
  readonly exclude: readonly string[];
}

/** Why `cwd` cannot have a worktree, if it cannot. */
export async function worktreeProblem(git: Git, cwd: string): Promise<string | undefined> {
  if (await orNothing(git(cwd, "rev-parse", "--verify", "HEAD"))) return undefined;
  return `--worktree needs a git repository with at least one commit, and ${cwd} is not in one.`;
}

/** Checks out a new branch in a folder of its own, with a copy of the ignored files that its tests may need. */
export async function createWorktree(
  git: Git,
  options: NewWorktree,
): Promise<{ worktree: Worktree; cwd: string; warning?: string }> {
  const repository = await realpath(await git(options.cwd, "rev-parse", "--show-toplevel"));
  const base = options.base ?? (await git(repository, "rev-parse", "HEAD"));
  const branch = `attractor/${options.runId}`;
  await git(repository, "worktree", "add", "--quiet", "-b", branch, options.directory, base).catch((cause: Error) => {
    throw new RunError("not_ready", `The worktree could not be made. ${cause.message}`, { cause });
  });
  const directory = await realpath(options.directory);
  const ignored = await git(repository, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory");
  const copied = ignored.split("\0").filter(Boolean);
  const patterns = copied.map((path) => `/${path.replace(/[\\*?[ ]/g, "\\$&")}\n`);
  await writeFile(await privateFile(git, directory, COPIED_IN), patterns.join(""));
  for (const path of copied) {
    if (existsSync(join(directory, path))) continue;
    await mkdir(dirname(join(directory, path)), { recursive: true });
    await copyTree(path.replace(/\/$/, ""), { from: repository, to: directory, skip: new Set(options.exclude) });
  }
  const cwd = join(directory, relative(repository, options.cwd));
  await mkdir(cwd, { recursive: true });
  const leftBehind = await uncommittedPaths(git, repository);
  const warning = `The run starts from a commit, so these uncommitted changes were left behind in ${repository}: ${listPaths(leftBehind)}.`;
  return {
    worktree: { directory, branch, repository, base },
    cwd,
    warning: leftBehind.length > 0 ? warning : undefined,
  };
}

/** Commits whatever has changed in the worktree, and resolves to its head. */
export async function commitAll(
  git: Git,
  { directory, branch }: Worktree,
  subject: string,
  body: string,
): Promise<string> {
  await stageChanges(git, directory);
  if ((await git(directory, "diff", "--cached", "--name-only")) !== "") {
    const hasIdentity = await orNothing(git(directory, "config", "user.email"));
    const identity = hasIdentity ? [] : ["-c", "user.name=Attractor", "-c", "user.email=attractor@localhost"];
    await git(directory, ...identity, "commit", "--quiet", "--no-gpg-sign", "--message", subject, "--message", body);
  }
  // A stage may have switched branches, and the user is told to merge ours.
  if ((await git(directory, "branch", "--show-current")) !== branch)
    await git(directory, "fetch", "--quiet", ".", `HEAD:refs/heads/${branch}`);
  return git(directory, "rev-parse", "HEAD");
}

/** What was ignored when it was copied in, such as `.env`, stays out even if a stage rewrites `.gitignore`. */
async function stageChanges(git: Git, directory: string): Promise<void> {
  await git(directory, "add", "--update");
  const copiedIn = await privateFile(git, directory, COPIED_IN);
  const added = await git(directory, "ls-files", "-z", "--others", "--exclude-standard", `--exclude-from=${copiedIn}`);
  if (added === "") return;
  const list = await privateFile(git, directory, "attractor-added");
  await writeFile(list, added);
  await git(directory, "--literal-pathspecs", "add", "--pathspec-file-nul", `--pathspec-from-file=${list}`);
}

/** A file among git's own for this worktree, which goes when the worktree does. */
async function privateFile(git: Git, directory: string, name: string): Promise<string> {
  return join(await git(directory, "rev-parse", "--absolute-git-dir"), name);
}

export async function uncommittedPaths(git: Git, folder: string): Promise<string[]> {
  const lists = await Promise.all([
    git(folder, "--no-optional-locks", "diff", "-z", "--name-only", "HEAD"),
    git(folder, "ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory"),
  ]);
  return lists.flatMap((list) => list.split("\0")).filter(Boolean);
}
