// Restores the part of a snapshot that lies below a `.git`: a repository's refs and index, and the repository itself.
import { existsSync, lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isInside, resolveLinks } from "../../environment/paths.js";
import { orNothing } from "../../git/git.js";
import { fromRaw, type RawText } from "../../git/raw-text.js";
import { namesIn } from "../store/borrowed-objects.js";
import { sha1 } from "../store/object-store.js";
import type { Change, Entry, Trees } from "../store/trees.js";
import { HALF_DONE, objectsNamedBy, Repository, type RepositorySetup, SETUP, UNREADABLE } from "../take/repository.js";
import type { Workspace } from "../take/scanner.js";
import { INDEX } from "../take/staged.js";
import type { Plan } from "./plan.js";
import { writeIndex } from "./write-index.js";

/** What is to happen to one repository. */
export interface RepositoryUpdate {
  /** Its `.git`, from the workspace. */
  readonly path: RawText;
  readonly action: "update" | "create" | "remove";
  readonly setup: Entry;
  /** By their paths below `.git`. */
  readonly refs: ReadonlyMap<RawText, Change>;
  /** All that is to be staged afterwards, by its path in the repository. */
  readonly staged: ReadonlyMap<RawText, string>;
}

/** The parts of a git folder that a restore writes, or has git write. */
const WRITTEN = ["HEAD", "config", "index", "packed-refs", "refs", "reftable", "logs", "objects/pack"];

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
    const found = new Map(await refsIn(trees, await trees.entryAt(current, path)));
    if (action === "remove")
      for (const name of found.keys()) if (!refs.has(name)) plan.conflicts.add(`${path}/${name}`);
    const repository = action === "update" ? repositoryAt(workspace, path) : undefined;
    if (repository && changesIndex(refs) && existsSync(join(repository.layout.gitDirectory, "index.lock")))
      plan.conflicts.add(`${path}/index.lock`);
    // Someone else is at work on a branch that another worktree has checked out.
    const elsewhere = await branchesElsewhere(repository);
    // A rebase can be called off, but not taken up again: no snapshot has its list of steps.
    const halfDone = [...HALF_DONE].flatMap(([name, command]) =>
      command === "rebase" && refs.get(name)?.after ? name : [],
    );
    for (const name of [...elsewhere, ...halfDone]) {
      if (refs.delete(name) && plan.updates.delete(`${path}/${name}`)) plan.skipped.add(`${path}/${name}`);
    }
    updates.push({ path, action, setup, refs, staged: stagedAfter(found, refs) });
  }
  return updates;
}

export function removeRepository(workspace: Workspace, { path }: RepositoryUpdate): void {
  rmSync(join(workspace.path, fromRaw(path)), { recursive: true, force: true });
}

/** Resolves to false if it has left the repository alone, as it would have written outside the workspace. */
export async function writeRefs(workspace: Workspace, update: RepositoryUpdate): Promise<boolean> {
  const { path, action, setup } = update;
  const dotGit = join(workspace.path, fromRaw(path));
  if (path !== "../.git" && leadsOut(workspace, dotGit)) return false;
  if (action === "create") {
    const folder = restoreDotGit(workspace, dotGit, setup);
    if (folder === undefined) return true;
    if (!isWritable(workspace, folder)) return false;
    await createRepository(workspace, dirname(dotGit), folder, setup);
  }
  const repository = repositoryAt(workspace, path);
  if (!repository || update.refs.size === 0) return true;
  const { gitDirectory, commonDirectory } = repository.layout;
  if (![gitDirectory, commonDirectory].every((folder) => isWritable(workspace, folder))) return false;
  await updateRepository(workspace, repository, update);
  return true;
}

/** A model can make a `.git` file that names any repository, or a link in a git folder that leads anywhere. */
function isWritable(workspace: Workspace, gitFolder: string): boolean {
  const staysIn = (path: string): boolean =>
    lstatSync(path, { throwIfNoEntry: false })?.isDirectory()
      ? namesIn(path).every((name) => staysIn(join(path, name)))
      : !leadsOut(workspace, path);
  return WRITTEN.every((part) => !leadsOut(workspace, join(gitFolder, part)) && staysIn(join(gitFolder, part)));
}

/** The repository that the workspace belongs to counts as a part of it, unless a git folder inside it only points there. */
function leadsOut({ path: workspace, surroundings }: Workspace, path: string): boolean {
  const layout = surroundings.repository?.layout;
  const own = layout && !isInside(layout.gitDirectory, workspace) ? [workspace, layout.commonDirectory] : [workspace];
  const real = resolveLinks(path);
  return !own.some((folder) => isInside(real, folder));
}

async function updateRepository(
  workspace: Workspace,
  repository: Repository,
  { action, refs, staged }: RepositoryUpdate,
): Promise<void> {
  const { git, layout } = repository;
  const head = (): Promise<string | undefined> =>
    orNothing(git.text(["rev-parse", "--verify", "--quiet", "HEAD^{tree}"]));
  const oldTree = action === "create" ? undefined : await head();

  const tips = [...refs.values()].flatMap(({ after }) => (after ? objectsNamedBy(after) : []));
  const known = action === "create" ? "" : await git.text(["for-each-ref", "--format=%(objectname)"]);
  mkdirSync(join(layout.commonDirectory, "objects/pack"), { recursive: true });
  if (tips.length > 0 && tips.every((id) => id.length === 40))
    await workspace.store.pack(join(layout.commonDirectory, "objects"), tips, known.split("\n").filter(Boolean));

  const halfDone = [...HALF_DONE].filter(([name]) => refs.has(name));
  for (const [, command] of halfDone) await git.text([command, "--quit"]);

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

  const newTree = await head();
  if (newTree !== oldTree || changesIndex(refs)) await writeIndex(git, workspace.store, { oldTree, newTree, staged });
  for (const [name] of halfDone) {
    const files: [name: string, text: RawText][] = JSON.parse(refs.get(name)?.after?.detail ?? "[]");
    for (const [file, text] of files) {
      rmSync(join(layout.gitDirectory, file), { force: true });
      writeFileSync(join(layout.gitDirectory, file), text, { encoding: "latin1", flag: "wx" });
    }
  }
}

function changesIndex(refs: RepositoryUpdate["refs"]): boolean {
  return [...refs.keys()].some((name) => name.startsWith(INDEX));
}

function stagedAfter(found: ReadonlyMap<RawText, Entry>, refs: RepositoryUpdate["refs"]): Map<RawText, string> {
  const all = new Map([...found, ...Array.from(refs, ([name, { after }]) => [name, after] as const)]);
  const staged = new Map<RawText, string>();
  for (const [name, entry] of all) if (entry && name.startsWith(INDEX)) staged.set(name.slice(INDEX.length), entry.id);
  return staged;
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

/** Gives the git folder that is to be made, unless `.git` is a file that names one which is there or lies outside. */
function restoreDotGit(workspace: Workspace, dotGit: string, setup: Entry): string | undefined {
  const pointer = /^gitdir: (.+)/.exec(fromRaw(setup.id))?.[1];
  mkdirSync(dirname(dotGit), { recursive: true });
  if (pointer === undefined) return dotGit;
  const folder = resolveLinks(resolve(dirname(dotGit), pointer));
  writeFileSync(dotGit, setup.id, "latin1");
  return existsSync(folder) || !isInside(folder, workspace.path) ? undefined : folder;
}

/** Makes a repository again, or mends what is left of it. */
async function createRepository(workspace: Workspace, root: string, folder: string, setup: Entry): Promise<void> {
  for (const [name, text] of Object.entries(setupOf(setup).files)) {
    const file = join(folder, name);
    if (existsSync(file) || leadsOut(workspace, file)) continue;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { encoding: "latin1", mode: name.startsWith("hooks/") ? 0o777 : 0o666 });
  }
  const { git } = new Repository({ root, gitDirectory: folder, commonDirectory: folder });
  await git.text(["init", "--quiet", "--template="]);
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

async function refsIn(trees: Trees, folder: Entry | undefined, base = ""): Promise<(readonly [RawText, Entry])[]> {
  const children = [...(await trees.childrenOf(folder))];
  const lists = children.map(([name, entry]) =>
    entry.type === "ref" ? [[base + name, entry] as const] : refsIn(trees, entry, `${base}${name}/`),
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
