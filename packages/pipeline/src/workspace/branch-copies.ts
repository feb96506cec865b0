import { existsSync, statSync } from "node:fs";
import { mkdir, readFile, realpath, rename, rm, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { listPaths } from "../record/list-paths.js";
import { copyTree } from "./copy-tree.js";
import { type Git, orNothing } from "./git.js";
import { fileName } from "./run-folder/files.js";
import { saveChangedFiles } from "./save-ignored.js";
import type { Branch, LandOptions, Merge } from "./workspace.js";
import type { WorkspaceHistory } from "./workspace-history.js";

/** Isolated branches that worked on other machines. */
export interface BranchesElsewhere {
  /** The snapshots between which each changed its workspace, by its cursor. */
  readonly changes: ReadonlyMap<string, { readonly base: string; readonly head: string }>;
  /** Where a person finds their files. */
  readonly place: string;
}

export interface BranchCopiesOptions {
  /** Where the copies go, and the workspace that they begin as. */
  readonly folder: string;
  readonly workspace: string;
  readonly history: WorkspaceHistory;
  readonly git: Git;
  /** The run's own folders, in case they lie inside the workspace. */
  readonly exclude: readonly string[];
  /** With this no copy is made: `workspace` is already the one that the stage should work in. */
  readonly elsewhere?: BranchesElsewhere;
}

/** The workspaces of isolated branches: made on first use, and merged back at the join. */
export class BranchCopies {
  readonly #options: BranchCopiesOptions;
  #knownTop: Promise<string> | undefined;

  constructor(options: BranchCopiesOptions) {
    this.#options = options;
  }

  /** The folder in which a cursor works, given its enclosing isolated branches. */
  async workspaceOf(isolation: readonly string[], signal: AbortSignal): Promise<string> {
    const innermost = isolation.at(-1);
    if (innermost === undefined || this.#options.elsewhere) return this.#options.workspace;
    let original = await this.#top();
    for (const cursor of isolation) {
      if (!existsSync(this.#baseFile(cursor))) await this.#copy(original, cursor, signal);
      original = this.#topOfCopy(cursor);
    }
    return this.#copyOf(innermost);
  }

  /** Whether a branch has a copy that has not been merged or dropped. */
  has({ cursor }: Branch): boolean {
    return existsSync(this.#baseFile(cursor));
  }

  /** What a branch has changed, as a unified diff. */
  async diff({ cursor }: Branch): Promise<string> {
    const change = await this.#changeOf(cursor);
    return change ? (await this.#options.history.at(this.#options.workspace)).diff(change.base, change.head) : "";
  }

  async land(workspace: string, merge: Merge, options: LandOptions): Promise<string | undefined> {
    const { kept, all } = options;
    if ("problem" in merge) return merge.problem;
    const snapshots = await this.#options.history.at(workspace);
    const { conflicts } = await snapshots.restore(merge.to, { from: merge.from });
    if (conflicts.length > 0) return this.#conflict("files changed in the workspace during the merge", conflicts);
    for (const branch of kept) await this.#saveIgnored(branch, options);
    for (const { cursor } of all)
      await rm(join(this.#options.folder, cursor), { recursive: true, force: true, maxRetries: 3 });
    return undefined;
  }

  /** Ignored files have no history to merge by, but a plan or a report among them was paid for. */
  async #saveIgnored({ cursor, id }: Branch, { setAside, warn }: LandOptions): Promise<void> {
    const copied = statSync(this.#baseFile(cursor), { throwIfNoEntry: false });
    if (!copied) return;
    const from = await this.#copyOf(cursor);
    const to = join(setAside, fileName(id));
    const ignored = await (await this.#options.history.at(from)).ignoredPaths();
    const saved = await saveChangedFiles(from, to, ignored, copied.mtimeMs);
    if (saved.length > 0) warn(`What ${id} wrote to ignored files (${listPaths(saved)}) is not merged. It is in ${to}`);
  }

  async merge(workspace: string, branches: readonly Branch[]): Promise<Merge> {
    const snapshots = await this.#options.history.at(workspace);
    const from = await this.#options.history.take(workspace);
    let to = from;
    for (const { cursor, id } of branches) {
      const change = await this.#changeOf(cursor);
      if (!change) return { problem: `the workspace of the branch ${id} is gone from ${this.#options.folder}` };
      const merged = await snapshots.merge(change.base, to, change.head);
      if ("conflicts" in merged)
        return { problem: this.#conflict(`the changes of ${id} conflict with others`, merged.conflicts) };
      to = merged.id;
    }
    this.#options.history.made.add(to);
    return { from, to };
  }

  #conflict(what: string, paths: readonly string[]): string {
    const place = this.#options.elsewhere?.place ?? this.#options.folder;
    return `${what}: ${listPaths(paths)}. Nothing was merged. The branches' copies are in ${place}`;
  }

  async #changeOf(cursor: string): Promise<{ base: string; head: string } | undefined> {
    if (this.#options.elsewhere) return this.#options.elsewhere.changes.get(cursor);
    if (!existsSync(this.#baseFile(cursor))) return undefined;
    return {
      base: await readFile(this.#baseFile(cursor), "utf8"),
      head: await this.#options.history.take(await this.#copyOf(cursor)),
    };
  }

  /** The base file is written last, so a copy that a crash cut short is made again. */
  async #copy(from: string, cursor: string, signal: AbortSignal): Promise<void> {
    const to = this.#topOfCopy(cursor);
    await rm(to, { recursive: true, force: true });
    await mkdir(to, { recursive: true, mode: 0o700 });
    await this.#borrowRepository(from, to);
    await copyTree(".", { from, to, skip: new Set([join(from, ".git"), ...this.#options.exclude]), signal });
    await writeFile(`${this.#baseFile(cursor)}.new`, await this.#options.history.take(await this.#copyOf(cursor)));
    await rename(`${this.#baseFile(cursor)}.new`, this.#baseFile(cursor));
  }

  /** Gives the copy a repository of its own, so that `git diff` and `git commit` work there and reach nothing else. */
  async #borrowRepository(from: string, to: string): Promise<void> {
    const { git } = this.#options;
    if (!existsSync(join(from, ".git")) || !(await orNothing(git(from, "rev-parse", "--verify", "HEAD")))) return;
    await git(to, "clone", "--quiet", "--shared", "--no-checkout", from, ".");
    await git(to, "remote", "remove", "origin");
    await git(to, "read-tree", "HEAD");
    for (const key of ["user.name", "user.email"]) {
      const value = await orNothing(git(from, "config", key));
      if (value) await git(to, "config", key, value);
    }
  }

  /** What is copied: the repository that tracks the workspace, since a package's tests need what is above it too. */
  #top(): Promise<string> {
    const { git, workspace } = this.#options;
    this.#knownTop ??= orNothing(git(workspace, "ls-tree", "--name-only", "HEAD")).then(async (tracked) =>
      tracked ? realpath(await git(workspace, "rev-parse", "--show-toplevel")) : workspace,
    );
    return this.#knownTop;
  }

  async #copyOf(cursor: string): Promise<string> {
    return join(this.#topOfCopy(cursor), relative(await this.#top(), this.#options.workspace));
  }

  #topOfCopy(cursor: string): string {
    return join(this.#options.folder, cursor, "workspace");
  }

  #baseFile(cursor: string): string {
    return join(this.#options.folder, cursor, "base");
  }
}
