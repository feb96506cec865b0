import { execFile } from "node:child_process";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, normalize, relative } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import type { ExecOptions, ExecResult } from "@attractor/agent";
import { failureExcerpt, fromRaw, isInside, orNothing } from "@attractor/agent/internal";
import { type Variables, type Workspace, WorkspaceError } from "../workspace.js";
import { borrowRepository } from "./borrow-repository.js";
import { Checkout, COPIED_IN, GITLINK, type IndexEntry, LINK } from "./checkout.js";
import { TreeCopier, type TreeOptions } from "./copy-tree.js";
import { bytesOf, entryAt, linkTextAt, namesIn, removeTree } from "./entries.js";
import { relocateLink, relocateVariables } from "./relocate.js";

/** Runs the command that prepares a new copy. */
export type Setup = (place: Pick<Workspace, "path" | "env">, options: ExecOptions) => Promise<ExecResult>;

export interface CopyOptions extends TreeOptions {
  /** The variables of commands in the original. */
  readonly env: Variables;
  /** The way from the top to the workspace, and a command to run there once the copy is made. */
  readonly workspace: string;
  readonly setup?: Setup;
  readonly signal?: AbortSignal;
}

const SETUP_TIMEOUT_MS = 60 * 60 * 1000;
const SETUP_OUTPUT_LENGTH = 2000;

/** Makes a copy whose tracked files are those of a commit, on a new branch. Its ignored files are the original's. */
export async function copyAtCommit(options: CopyOptions, commit: string, branch: string): Promise<void> {
  const copier = new TreeCopier(options);
  const checkouts: Checkout[] = [];
  const checkOut = async (path: string, id: string, head: string): Promise<void> => {
    const original = Checkout.at(join(options.from, path), options.env);
    // A submodule that the user has not checked out stays empty, as does one outside a sparse checkout.
    if (!original || !existsSync(join(options.to, path))) return;
    await borrowRepository(path, options, options.env, head);
    const checkout = Checkout.at(join(options.to, path), options.env);
    if (!checkout) return;
    checkouts.push(checkout);
    await resetThroughFilters(checkout, id, options.signal);
    const entries = await checkout.entries();
    await relocateLinks(checkout, original.layout.root, entries, options);
    for (const entry of entries) if (entry.mode === GITLINK) await checkOut(join(path, entry.path), entry.id, entry.id);

    const ignored = await original.paths(
      "ls-files",
      "-z",
      "--others",
      "--ignored",
      "--exclude-standard",
      "--directory",
    );
    const patterns = ignored.map((name) => `/${name.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}\n`);
    writeFileSync(join(checkout.layout.gitDirectory, COPIED_IN), bytesOf(patterns.join("")));
    for (const name of ignored.map((each) => join(path, each.replace(/\/$/, "")))) {
      if (entryAt(join(options.to, name))) continue;
      mkdirSync(bytesOf(dirname(join(options.to, name))), { recursive: true });
      await copier.copy(name, options.signal);
    }
  };

  mkdirSync(options.to, { recursive: true, mode: 0o700 });
  await checkOut(".", commit, `ref: refs/heads/${branch}`);
  await borrowRepositories(copier, options);
  await setUp(options);
  for (const { layout } of checkouts) await markTime(join(layout.gitDirectory, COPIED_IN));
}

/** A copy of a folder as it is now, which can be made so again for the price of what has changed. */
export class ReusableCopy {
  readonly #options: CopyOptions;
  readonly #copier: TreeCopier;
  /** The two inodes of each folder. Moving a folder changes no time of the files in it. */
  readonly #inodes = new Map<string, string>();
  /** What `setup` changed and the folders that lead there, each with what it then held. The original lacks these. */
  readonly #prepared = new Map<string, readonly string[]>();

  private constructor(options: CopyOptions) {
    this.#options = options;
    this.#copier = new TreeCopier(options);
  }

  get from(): string {
    return this.#options.from;
  }

  /** Replaces whatever is at `to`. Two files beside it hold the times at which it was last made ready. */
  static async make(options: CopyOptions): Promise<ReusableCopy> {
    const copy = new ReusableCopy(options);
    const { to, setup, signal } = options;
    await removeTree(to);
    mkdirSync(to, { recursive: true, mode: 0o700 });
    await markTime(`${to}.read`);
    await copy.#copier.copy(".", signal);
    await borrowRepositories(copy.#copier, options);
    await copy.#markReady();
    if (setup) {
      await setUp(options);
      const changed = await changedSince(`${to}.ready`, to, options);
      if (!changed) copy.#inodes.clear();
      for (const path of (changed ?? []).flatMap(pathsTo)) {
        if (!copy.#prepared.has(path)) copy.#prepared.set(path, namesIn(join(to, path)));
        if (entryAt(join(to, path))?.isDirectory()) copy.#copier.folders.add(path);
      }
      await copy.#markReady();
    }
    return copy;
  }

  /** Makes it as it would be if it were made now. If that cannot be done it resolves to false, and must be made anew. */
  async refresh(signal?: AbortSignal): Promise<boolean> {
    const options = this.#options;
    const { from, to } = options;
    await markTime(`${to}.reading`);
    const [theirs, ours] = await Promise.all([
      changedSince(`${to}.read`, from, options),
      changedSince(`${to}.ready`, to, options),
    ]);
    if (!theirs || !ours || !this.#isInPlace(".") || (options.setup && theirs.length > 0)) return false;
    const done = new Set<string>();
    const replace = async (path: string, isWanted: boolean): Promise<void> => {
      done.add(path);
      await removeTree(join(to, path));
      if (isWanted) await this.#copier.copy(path, signal);
    };
    for (const path of [...new Set([...theirs, ...ours])].sort((a, b) => a.length - b.length)) {
      if (pathsTo(path).some((above) => done.has(above))) continue;
      const differing = this.#isInPlace(path) ? this.#compare(path) : new Map([[path, true]]);
      for (const [each, isWanted] of differing) {
        if (this.#prepared.has(each)) return false;
        await replace(each, isWanted);
      }
    }
    await removeTree(join(to, ".git"));
    await borrowRepositories(this.#copier, options);
    renameSync(`${to}.reading`, `${to}.read`);
    await this.#markReady();
    return true;
  }

  /** Puts a folder's mode back, and gives the paths that it lacks (true) or should not have (false). */
  #compare(path: string): Map<string, boolean> {
    const [source, target] = [join(this.from, path), join(this.#options.to, path)];
    const mode = entryAt(source)?.mode;
    if (mode !== undefined && path !== ".") chmodSync(bytesOf(target), mode | 0o700);
    const [wanted, present] = [new Set(this.#prepared.get(path) ?? namesIn(source)), new Set(namesIn(target))];
    const differing = [...wanted, ...present].filter((name) => wanted.has(name) !== present.has(name));
    return new Map(differing.map((name) => [join(path, name), wanted.has(name)]));
  }

  #isInPlace(path: string): boolean {
    return (
      entryAt(join(this.#options.to, path))?.isDirectory() === true && this.#inodes.get(path) === this.#inodesOf(path)
    );
  }

  #inodesOf(path: string): string {
    return [this.from, this.#options.to].map((top) => entryAt(join(top, path))?.ino).join(" ");
  }

  async #markReady(): Promise<void> {
    for (const path of this.#copier.folders) this.#inodes.set(path, this.#inodesOf(path));
    this.#copier.folders.clear();
    await markTime(`${this.#options.to}.ready`);
  }
}

/** An outer repository comes first, as it holds its submodules'. */
async function borrowRepositories({ checkouts }: TreeCopier, options: CopyOptions): Promise<void> {
  for (const path of [...checkouts].sort((a, b) => pathsTo(a).length - pathsTo(b).length))
    if (entryAt(join(options.to, path))?.isDirectory()) await borrowRepository(path, options, options.env);
}

/** Git passes over a filter that fails, unless it is required, and the files would then not be what the user has. */
async function resetThroughFilters(checkout: Checkout, commit: string, signal?: AbortSignal): Promise<void> {
  const { git } = checkout;
  const keys = (await orNothing(git.text(["config", "--name-only", "--get-regexp", "^filter\\."]))) ?? "";
  const filtersFor = (way: string): string[] =>
    keys.match(new RegExp(`(?<=^filter\\.).+(?=\\.(${way}|process)$)`, "gm")) ?? [];
  const requiring = (filters: string[]): string[] => filters.flatMap((name) => ["-c", `filter.${name}.required=true`]);
  const reset = ["reset", "--quiet", "--hard", "--no-recurse-submodules", commit];
  await git.text([...requiring(filtersFor("smudge")), ...reset], { signal });
  for (const name of new Set(filtersFor("clean"))) {
    const files = (await orNothing(checkout.paths("ls-files", "-z", `:(attr:filter=${name})`))) ?? [];
    const file = files.find((path) => entryAt(join(checkout.layout.root, path))?.isFile());
    if (file) await git.text([...requiring([name]), "hash-object", "--", file], { signal });
  }
}

/** Git is told not to look at a tracked link that had to change, so that the change is never committed. */
async function relocateLinks(
  checkout: Checkout,
  original: string,
  entries: readonly IndexEntry[],
  options: CopyOptions,
): Promise<void> {
  const changed: string[] = [];
  for (const { path } of entries.filter(({ mode }) => mode === LINK)) {
    const link = join(checkout.layout.root, path);
    if (!entryAt(link)?.isSymbolicLink()) continue;
    const text = relocateLink(join(original, path), linkTextAt(link), options);
    if (text === linkTextAt(link)) continue;
    rmSync(bytesOf(link));
    symlinkSync(bytesOf(text), bytesOf(link));
    changed.push(path);
  }
  await checkout.updateIndex(["--assume-unchanged"], changed);
}

async function setUp(options: CopyOptions): Promise<void> {
  const { setup, signal } = options;
  const workingDirectory = join(options.to, options.workspace);
  mkdirSync(workingDirectory, { recursive: true });
  if (!setup) return;
  const env = relocateVariables(options.env, options);
  const result = await setup({ path: workingDirectory, env }, { timeoutMs: SETUP_TIMEOUT_MS, signal });
  signal?.throwIfAborted();
  if (result.exitCode === 0) return;
  const how = result.timedOut ? "took more than an hour" : `exited with status ${result.exitCode}`;
  const output = failureExcerpt(`${result.stdout}\n${result.stderr}`.trim(), SETUP_OUTPUT_LENGTH);
  throw new WorkspaceError(`The setup command ${how}.\n${output}`.trim());
}

/** Sets a file's time to now by the disk's clock, and waits for that to tick, so that any later change is newer. */
async function markTime(file: string): Promise<void> {
  const touch = (path: string): bigint => {
    writeFileSync(path, existsSync(path) ? readFileSync(path) : "");
    return statSync(path, { bigint: true }).mtimeNs;
  };
  const marked = touch(file);
  while (touch(`${file}.tick`) === marked) await setTimeout(1);
  rmSync(`${file}.tick`);
}

/**
 * The files and folders of a tree that have changed since a file's time, or undefined if `find` cannot tell. Whatever
 * changes a file sets its ctime, or its folder's.
 */
async function changedSince(marker: string, top: string, options: CopyOptions): Promise<string[] | undefined> {
  const skipped = [join(top, ".git"), ...options.exclude].filter((path) => isInside(path, top));
  const pruning = skipped.flatMap((path) => [
    "-path",
    `./${relative(top, path).replace(/[\\*?[]/g, "\\$&")}`,
    "-prune",
    "-o",
  ]);
  const how = { cwd: top, env: { PATH: options.env.PATH }, encoding: "latin1", maxBuffer: 1 << 28 } as const;
  return promisify(execFile)("find", [".", ...pruning, "-cnewer", marker, "-print0"], how).then(
    ({ stdout }) =>
      stdout
        .split("\0")
        .slice(0, -1)
        .map((path) => normalize(fromRaw(path))),
    () => undefined,
  );
}

/** A path, and all the folders above it. */
function pathsTo(path: string): string[] {
  return path === "." ? [path] : [path, ...pathsTo(dirname(path))];
}
