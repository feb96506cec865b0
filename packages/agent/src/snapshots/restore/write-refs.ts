// Restores the part of a snapshot that lies below a `.git`: a repository's refs, and the repository itself.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isInside, resolveLinks } from "../../environment/paths.js";
import { orNothing } from "../../git/git.js";
import { fromRaw, type RawText } from "../../git/raw-text.js";
import { sha1 } from "../store/object-store.js";
import { type Change, EMPTY_TREE, type Entry, type Trees } from "../store/trees.js";
import { HALF_DONE, Repository, type RepositorySetup, SETUP, UNREADABLE } from "../take/repository.js";
import type { Workspace } from "../take/scanner.js";
import type { Plan } from "./plan.js";

/** What is to happen to one repository. */
export interface RepositoryUpdate {
  /** Its `.git`, from the workspace. */
  readonly path: RawText;
  readonly action: "update" | "create" | "remove";
  readonly setup: Entry;
  /** By their paths below `.git`. */
  readonly refs: ReadonlyMap<RawText, Change>;
}

/** The `.git` that a path of the category `repository` lies in. */
export function dotGitOf(path: RawText): RawText {
  return /^(.*?\/)??\.git(?=\/|$)/s.exec(path)?.[0] ?? path;
}

/** Whether that `.git` is the workspace's own, and not one of a repository inside it. */
export function isOutermost(dotGit: RawText): boolean {
  return dotGit === ".git" || dotGit === "../.git";
}

/**
 * Whether a snapshot's refs are those of this workspace's repository. A copy's must not reach the original, nor the
 * original's a copy.
 */
export async function hasOwnRefs(trees: Trees, snapshot: string, workspace: Workspace): Promise<boolean> {
  const setup = (await trees.entryAt(snapshot, `.git/${SETUP}`)) ?? (await trees.entryAt(snapshot, `../.git/${SETUP}`));
  return setup?.type !== "repository" || setupOf(setup).workspace === sha1(workspace.path);
}

/** Sorts a plan's updates of refs by repository, and takes those out of the plan that must not be made. */
export async function planRepositories(
  trees: Trees,
  workspace: Workspace,
  current: string,
  plan: Plan,
): Promise<RepositoryUpdate[]> {
  const byRepository = new Map<RawText, Map<RawText, Change>>();
  const onlyRefs = (entry?: Entry): Entry | undefined =>
    entry?.type === "ref" || entry?.type === "repository" ? entry : undefined;
  for (const [path, change] of plan.updates) {
    const [before, after] = [onlyRefs(change.before), onlyRefs(change.after)];
    const dotGit = dotGitOf(path);
    if (before || after)
      byRepository.set(
        dotGit,
        (byRepository.get(dotGit) ?? new Map()).set(path.slice(dotGit.length + 1), { before, after }),
      );
  }

  const updates: RepositoryUpdate[] = [];
  for (const [path, refs] of byRepository) {
    const present = onlyRefs(await trees.entryAt(current, `${path}/${SETUP}`));
    const setup = refs.get(SETUP)?.after ?? present;
    const action = actionOf(path, present, refs.get(SETUP));
    if (!action || !setup) {
      for (const name of refs.keys()) plan.updates.delete(`${path}/${name}`);
      plan.skipped.add(path);
      continue;
    }
    refs.delete(SETUP);
    if (action === "remove") {
      for (const name of await refsIn(trees, await trees.entryAt(current, path)))
        if (!refs.has(name)) plan.conflicts.add(`${path}/${name}`);
    }
    // Someone else is at work on a branch that another worktree has checked out.
    const elsewhere = action === "update" ? await branchesElsewhere(repositoryAt(workspace, path)) : [];
    // A merge can be called off, but not taken up again: no snapshot has its index.
    const halfDone = [...HALF_DONE.keys()].filter((name) => refs.get(name)?.after);
    for (const name of [...elsewhere, ...halfDone]) {
      if (refs.delete(name) && plan.updates.delete(`${path}/${name}`)) plan.skipped.add(`${path}/${name}`);
    }
    updates.push({ path, action, setup, refs });
  }
  return updates;
}

export function removeRepository(workspace: Workspace, { path }: RepositoryUpdate): void {
  rmSync(join(workspace.path, fromRaw(path)), { recursive: true, force: true });
}

export async function writeRefs(workspace: Workspace, { path, action, setup, refs }: RepositoryUpdate): Promise<void> {
  if (action === "create" && !(await createRepository(workspace, path, setup))) return;
  const repository = repositoryAt(workspace, path);
  if (!repository || refs.size === 0) return;
  const { git, layout } = repository;
  const head = (): Promise<string | undefined> =>
    orNothing(git.text(["rev-parse", "--verify", "--quiet", "HEAD^{tree}"]));
  const oldTree = action === "create" ? undefined : await head();

  const tips = [...refs.values()].flatMap(({ after }) => (after && /^\w+$/.test(after.id) ? after.id : []));
  const known = action === "create" ? "" : await git.text(["for-each-ref", "--format=%(objectname)"]);
  mkdirSync(join(layout.commonDirectory, "objects/pack"), { recursive: true });
  if (tips.length > 0 && tips.every((id) => id.length === 40))
    await workspace.store.pack(join(layout.commonDirectory, "objects"), tips, known.split("\n").filter(Boolean));

  const calledOff = [...HALF_DONE].filter(([name]) => refs.has(name));
  for (const [, command] of calledOff) await git.text([command, "--quit"]);

  const named = [...refs].filter(([name]) => name.startsWith("refs/"));
  const deletions = named.flatMap(([name, { after }]) => (after ? [] : `delete ${name}\n`));
  const moves = named.flatMap(([name, { after }]) => (after ? `update ${name} ${after.id}\n` : []));
  // One transaction cannot both delete the branch `a` and make `a/b`.
  for (const commands of [deletions, moves].filter(({ length }) => length > 0)) {
    const input = Buffer.from(commands.join(""), "latin1");
    await git.text(["update-ref", "-m", "attractor: restore", "--no-deref", "--stdin"], { input });
  }
  const newHead = refs.get("HEAD")?.after?.id;
  if (newHead?.startsWith("ref: ")) await git.text(["symbolic-ref", "HEAD", fromRaw(newHead.slice("ref: ".length))]);
  else if (newHead) await git.text(["update-ref", "--no-deref", "HEAD", newHead]);
  await writeStashes(repository, refs);

  // The index follows HEAD, and keeps what was staged where it can.
  const newTree = await head();
  if (calledOff.length > 0) {
    await git.text(["read-tree", newTree ?? EMPTY_TREE]);
    return;
  }
  if (newTree === oldTree || (action === "create" && existsSync(join(layout.gitDirectory, "index")))) return;
  // With the real work tree, git would run the repository's filters on files that are as new as the index.
  const cwd = join(workspace.store.folder, "scratch");
  const merge = (from: string, to: string): Promise<string | undefined> =>
    orNothing(git.text(["read-tree", "-m", "-i", from, to], { cwd, env: { GIT_WORK_TREE: cwd } }));
  const merged = oldTree && newTree && (await merge(oldTree, newTree));
  if (merged === undefined) await git.text(["read-tree", newTree ?? EMPTY_TREE]);
}

/** Undefined where the refs in the snapshot are not known to be those of the repository that is there now. */
function actionOf(
  path: RawText,
  present: Entry | undefined,
  setup: Change | undefined,
): RepositoryUpdate["action"] | undefined {
  if (!setup) return present && present.id !== UNREADABLE ? "update" : undefined;
  if (path === "../.git" || setup.after?.id === UNREADABLE) return undefined;
  if (!setup.after) return present && present.id !== UNREADABLE && setupOf(present).isComplete ? "remove" : undefined;
  return (!present || present.id === UNREADABLE) && setupOf(setup.after).isComplete ? "create" : undefined;
}

/** Makes a repository again, or mends what is left of it. False if its `.git` is a file that names one which is there. */
async function createRepository(workspace: Workspace, path: RawText, setup: Entry): Promise<boolean> {
  const dotGit = join(workspace.path, fromRaw(path));
  const root = dirname(dotGit);
  const pointer = /^gitdir: (.+)/.exec(fromRaw(setup.id))?.[1];
  const folder = pointer === undefined ? dotGit : resolveLinks(resolve(root, pointer));
  mkdirSync(root, { recursive: true });
  if (pointer !== undefined) {
    writeFileSync(dotGit, setup.id, "latin1");
    if (existsSync(folder) || !isInside(folder, workspace.path)) return false;
  }
  for (const [name, text] of Object.entries(setupOf(setup).files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    const mode = name.startsWith("hooks/") ? 0o777 : 0o666;
    if (!existsSync(join(folder, name))) writeFileSync(join(folder, name), text, { encoding: "latin1", mode });
  }
  await new Repository({ root, gitDirectory: folder, commonDirectory: folder }).git.text([
    "init",
    "--quiet",
    "--template=",
  ]);
  return true;
}

async function writeStashes(repository: Repository, refs: RepositoryUpdate["refs"]): Promise<void> {
  const stashes = [...refs].filter(([name]) => name.startsWith("stash/"));
  if (stashes.length === 0) return;
  const present = await repository.stashes();
  for (const [position, { id }] of [...present.entries()].reverse()) {
    const change = refs.get(`stash/${id}`);
    if (change && !change.after) await repository.git.text(["stash", "drop", "--quiet", `stash@{${position}}`]);
  }
  const added = stashes.flatMap(([, { after }]) => (after && !present.some(({ id }) => id === after.id) ? after : []));
  const positionOf = ({ detail = "" }: Entry): number => Number.parseInt(detail, 10);
  for (const { id, detail = "" } of added.sort((a, b) => positionOf(a) - positionOf(b))) {
    const message = detail.replace(/^\d+ /, "") || "stash";
    await repository.git.text(["update-ref", "--create-reflog", "-m", message, "refs/stash", id]);
  }
}

async function refsIn(trees: Trees, folder: Entry | undefined, base = ""): Promise<RawText[]> {
  const children = [...(await trees.childrenOf(folder))];
  const lists = children.map(([name, entry]) =>
    entry.type === "ref" ? [base + name] : refsIn(trees, entry, `${base}${name}/`),
  );
  return (await Promise.all(lists)).flat();
}

async function branchesElsewhere(repository: Repository | undefined): Promise<RawText[]> {
  if (!repository || !existsSync(join(repository.layout.commonDirectory, "worktrees"))) return [];
  const format = "--format=%(if)%(HEAD)%(then)%(else)%(if)%(worktreepath)%(then)%(refname)%(end)%(end)";
  return (await repository.git.bytes(["for-each-ref", format, "refs/heads"])).toString("latin1").split("\n");
}

function repositoryAt(workspace: Workspace, path: RawText): Repository | undefined {
  return path === "../.git"
    ? workspace.surroundings.repository
    : Repository.at(dirname(join(workspace.path, fromRaw(path))));
}

function setupOf({ detail = "{}" }: Entry): RepositorySetup {
  return JSON.parse(detail);
}
