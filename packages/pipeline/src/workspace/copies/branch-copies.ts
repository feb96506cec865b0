import { existsSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import type { Interval } from "@attractor/agent";
import { Git, orNothing, resolveLinks } from "@attractor/agent/internal";
import { listPaths } from "../../record/list-paths.js";
import { fileName } from "../run-folder/files.js";
import type { Branch, LandOptions, Merge, SetAsideOptions, Variables, Workspace } from "../workspace.js";
import type { WorkspaceHistory } from "../workspace-history.js";
import { BranchFolder } from "./branch-folder.js";
import type { Setup } from "./copy.js";
import { CopyPool } from "./copy-pool.js";
import { copyFiles } from "./copy-tree.js";
import { namesIn, removeTree, writtenSince } from "./entries.js";
import { relocateVariables } from "./relocate.js";
import type { ReusableCopy } from "./reusable-copy.js";

/** Isolated branches that worked on other machines. */
export interface BranchesElsewhere {
  /** The snapshots between which each changed its workspace, by its cursor. */
  readonly changes: ReadonlyMap<string, { readonly base: string; readonly head: string }>;
  /** Where a person finds their files. */
  readonly place: string;
  /** Hears that a branch's work has been merged or dropped, and need not be kept. */
  release?(cursor: string): void;
  /** Writes what a branch wrote to ignored files into a folder, which it makes if there is any. */
  writeIgnored?(cursor: string, folder: string): Promise<void>;
}

export interface BranchCopiesOptions {
  /** Where the copies go, and the workspace that they begin as, with the variables of its commands. */
  readonly folder: string;
  readonly workspace: string;
  readonly env: Variables;
  readonly history: WorkspaceHistory;
  /** The run's own folders, in case they lie inside the workspace. */
  readonly exclude: readonly string[];
  /** With this no copy is made: `workspace` is already the one that the stage should work in. */
  readonly elsewhere?: BranchesElsewhere;
  setupFor(cursor: string): Setup | undefined;
  hasEnded(cursor: string): boolean;
  /** Whether a branch has yet to begin, for which a copy is worth keeping. */
  isAnyToBegin(): boolean;
  /** Ends what a branch's commands left running in a workspace, which would otherwise write into the next branch's. */
  stopCommandsIn(workspace: string): Promise<void>;
}

type WorkingFolder = Pick<Workspace, "path" | "env" | "madeAs">;

/** The workspaces of isolated branches. A branch that has ended is kept as a snapshot, and its copy goes to the next. */
export class BranchCopies {
  readonly #options: BranchCopiesOptions;
  readonly #places = new Map<string, Promise<WorkingFolder>>();
  readonly #endings = new Map<string, Promise<void>>();
  readonly #pool: CopyPool;
  #knownTop: Promise<string> | undefined;

  constructor(options: BranchCopiesOptions) {
    this.#options = {
      ...options,
      folder: resolveLinks(options.folder),
      exclude: options.exclude.map((path) => resolveLinks(path)),
    };
    this.#pool = new CopyPool(this.#options.folder, options.hasEnded);
  }

  /** Where a cursor works, given its enclosing isolated branches. */
  placeOf(isolation: readonly string[], signal: AbortSignal): Promise<WorkingFolder> {
    const { workspace, env, elsewhere } = this.#options;
    const cursor = isolation.at(-1);
    if (cursor === undefined || elsewhere) return Promise.resolve({ path: workspace, env });
    const known = this.#places.get(cursor);
    if (known) return known.then(({ path, env }) => ({ path, env }));
    const place = this.#open(cursor, isolation.slice(0, -1), signal);
    this.#places.set(cursor, place);
    return place;
  }

  /** Whether a branch has work that has been neither merged nor dropped. */
  has({ cursor }: Branch): boolean {
    return this.#folderOf(cursor).has("base");
  }

  /** What a branch has changed, as a unified diff. */
  async diff({ cursor }: Branch): Promise<string> {
    const change = await this.changeOf(cursor);
    return change ? (await this.#options.history.at(this.#options.workspace)).diff(change.before, change.after) : "";
  }

  async merge(workspace: string, branches: readonly Branch[]): Promise<Merge> {
    const snapshots = await this.#options.history.at(workspace);
    const from = await this.#options.history.take(workspace);
    let to = from;
    for (const { cursor, id } of branches) {
      const change = await this.changeOf(cursor);
      if (!change) return { problem: `the workspace of the branch ${id} is gone from ${this.#options.folder}` };
      const merged = await snapshots.merge(change.before, to, change.after);
      if ("conflicts" in merged)
        return {
          problem: await this.#conflict(`the changes of ${id} conflict with others`, merged.conflicts, branches),
        };
      to = merged.id;
    }
    this.#options.history.made.add(to);
    return { from, to };
  }

  async land(workspace: string, merge: Merge, options: LandOptions): Promise<string | undefined> {
    const { kept, all } = options;
    if ("problem" in merge) return merge.problem;
    const snapshots = await this.#options.history.at(workspace);
    const { conflicts } = await snapshots.restore(merge.to, { from: merge.from });
    if (conflicts.length > 0) return this.#conflict("files changed in the workspace during the merge", conflicts, kept);
    options.report(await snapshots.changes(merge.from, merge.to));
    for (const branch of kept) await this.#setAsideIgnored(branch, options);
    for (const { cursor } of all) await this.#drop(cursor);
    return undefined;
  }

  /** Carries a merge out that was worked out from the latest snapshot. If it cannot, it resolves to the conflicts. */
  async advance(workspace: string, { before, after }: Interval): Promise<string[]> {
    const snapshots = await this.#options.history.at(workspace);
    this.#options.history.made.add(after);
    return this.write(workspace, () => snapshots.advance(before, after));
  }

  /** Writes in a workspace so that no branch begins with half of the change. */
  write<T>(workspace: string, work: () => Promise<T>): Promise<T> {
    return this.#pool.write(workspace, work);
  }

  /** Forgets a branch, and keeps its copy for the next. With `options`, it has been merged. */
  async release(branch: Branch, options?: SetAsideOptions): Promise<void> {
    if (options) await this.#setAsideIgnored(branch, options);
    await this.#forget(branch.cursor);
    this.#pool.vacate(branch.cursor, this.#options.isAnyToBegin());
  }

  /** Writes out the files that a branch changed, which stay until the run is removed. */
  async keep({ cursor }: Branch): Promise<Interval | undefined> {
    const change = await this.changeOf(cursor);
    if (!change || this.#options.elsewhere) return change;
    const hasWork = (await this.#writeOut(cursor, change)) || existsSync(this.#folderOf(cursor).ignored);
    if (!hasWork) await this.#forget(cursor);
    this.#pool.vacate(cursor, this.#options.isAnyToBegin());
    return change;
  }

  removeUnused(): Promise<void> {
    return this.#pool.removeUnused();
  }

  /** The snapshots between which a branch has changed its copy, unless that is gone. */
  async changeOf(cursor: string): Promise<Interval | undefined> {
    if (this.#options.elsewhere) {
      const change = this.#options.elsewhere.changes.get(cursor);
      return change && { before: change.base, after: change.head };
    }
    if (this.#options.hasEnded(cursor)) await this.#end(cursor);
    const folder = this.#folderOf(cursor);
    const [before, head] = [folder.read("base"), folder.read("head")];
    if (before === undefined || (head === undefined && !existsSync(folder.top))) return undefined;
    return { before, after: head ?? (await this.#options.history.take(await this.#workspaceOf(folder))) };
  }

  async #open(cursor: string, outer: readonly string[], signal: AbortSignal): Promise<WorkingFolder> {
    const folder = this.#folderOf(cursor);
    const top = await this.#top();
    const madeAs = folder.holdsCopy ? undefined : await this.#assign(cursor, outer, signal);
    const env = relocateVariables(this.#options.env, { from: top, to: folder.top });
    return { path: await this.#workspaceOf(folder), env, madeAs };
  }

  /** Gives a branch a copy, and resolves to the snapshot of it if that is known. */
  async #assign(cursor: string, outer: readonly string[], signal: AbortSignal): Promise<string | undefined> {
    const { history, exclude, setupFor } = this.#options;
    const folder = this.#folderOf(cursor);
    const original = await this.placeOf(outer, signal);
    const [top, parent] = [await this.#top(), outer.at(-1)];
    const from = parent === undefined ? top : this.#folderOf(parent).top;
    // After a crash, the journal may lack the end of a branch whose copy was already handed on.
    const earlier = folder.has("head") ? await this.changeOf(cursor) : undefined;
    const { slot, leaver } = this.#pool.take(cursor, from);
    const old = slot.copy;
    // If this branch is cancelled halfway, the next must not trust what is there.
    slot.copy = undefined;
    const free = leaver === undefined ? Promise.resolve() : this.#end(leaver, old);
    const to = join(this.#options.folder, slot.name, "workspace");
    const options = { from, to, exclude, signal, env: original.env, workspace: relative(top, this.#options.workspace) };
    const [{ copy, changed }] = await Promise.all([this.#pool.fill(old, free, original.path, options), free]);
    const isSetUpAnew = await copy.prepare(setupFor(cursor), signal);
    folder.write("copy", slot.name);
    const path = await this.#workspaceOf(folder);
    const { id: base } = await this.#snapshot(path, isSetUpAnew ? undefined : changed);
    if (earlier) await (await history.at(path)).restore(earlier.after, { from: earlier.before, force: true });
    else folder.write("base", base);
    folder.erase("head");
    slot.copy = copy;
    return earlier ? undefined : base;
  }

  /** Records what a branch left in its copy, which is then free. */
  #end(cursor: string, copy: ReusableCopy | undefined = this.#pool.heldBy(cursor)?.copy): Promise<void> {
    const record = async (): Promise<void> => {
      const folder = this.#folderOf(cursor);
      if (!folder.holdsCopy || !existsSync(folder.top)) return;
      const from = await this.#workspaceOf(folder);
      await this.#options.stopCommandsIn(from);
      const { id, ignored } = await this.#snapshot(from, await copy?.changes());
      // Ignored files have no history to merge by, but a plan or a report among them was paid for.
      await copyFiles(
        from,
        folder.ignored,
        ignored.flatMap((path) => writtenSince(from, path, folder.beganAtMs)),
      );
      folder.write("head", id);
    };
    const ending = this.#endings.get(cursor) ?? record();
    this.#endings.set(cursor, ending);
    return ending;
  }

  /** `changed` has all that may differ from a copy's last snapshot, as paths from its top. */
  async #snapshot(
    workspace: string,
    changed: readonly string[] | undefined,
  ): Promise<{ id: string; ignored: string[] }> {
    const { history } = this.#options;
    const prefix = relative(await this.#top(), this.#options.workspace);
    const inside = changed?.map((path) => relative(`/${prefix}`, `/${path}`));
    const taken = await (await history.at(workspace)).takeKnowing(inside);
    history.made.add(taken.id);
    return taken;
  }

  async #setAsideIgnored({ cursor, id }: Branch, { setAside, warn }: SetAsideOptions): Promise<void> {
    const to = join(setAside, fileName(id));
    await this.#options.elsewhere?.writeIgnored?.(cursor, to);
    if (this.has({ cursor, id })) {
      await this.#end(cursor);
      const { ignored } = this.#folderOf(cursor);
      await copyFiles(ignored, to, namesIn(ignored));
    }
    const names = namesIn(to);
    if (names.length > 0) warn(`What ${id} wrote to ignored files (${listPaths(names)}) is not merged. It is in ${to}`);
  }

  async #drop(cursor: string): Promise<void> {
    const slot = this.#pool.heldBy(cursor);
    const forgotten = this.#forget(cursor);
    await (slot ? this.#pool.remove(slot, forgotten) : forgotten);
  }

  /** Ends what a branch left running, and removes all that is kept of it. Its slot is then free. */
  async #forget(cursor: string): Promise<void> {
    this.#options.elsewhere?.release?.(cursor);
    const folder = this.#folderOf(cursor);
    const stop = async (): Promise<void> => {
      if (folder.holdsCopy) await this.#options.stopCommandsIn(await this.#workspaceOf(folder));
    };
    const forgotten = (this.#endings.get(cursor) ?? stop()).then(() => folder.erase("base"));
    // Whoever takes its slot meanwhile waits for this.
    this.#endings.set(cursor, forgotten);
    await forgotten;
    await removeTree(folder.path);
    for (const known of [this.#places, this.#endings]) known.delete(cursor);
  }

  async #conflict(what: string, paths: readonly string[], branches: readonly Branch[]): Promise<string> {
    const { elsewhere, folder } = this.#options;
    const problem = `${what}: ${listPaths(paths)}. Nothing was merged.`;
    if (elsewhere) return `${problem} The branches' copies are in ${elsewhere.place}`;
    for (const { cursor } of branches) {
      const change = await this.changeOf(cursor);
      if (change) await this.#writeOut(cursor, change);
    }
    return `${problem} The files that each branch changed are in ${folder}`;
  }

  /** Most branches no longer have a copy, so the files that one changed are written out for a person, if there are any. */
  async #writeOut(cursor: string, { before, after }: Interval): Promise<boolean> {
    const { folder, history, workspace } = this.#options;
    const snapshots = await history.at(workspace);
    const paths = await snapshots.changedPaths(before, after);
    if (paths.length > 0) await snapshots.at(join(folder, cursor, "changed")).restore(after, { paths });
    return paths.length > 0;
  }

  /** What is copied: the repository that tracks the workspace, since a package's tests need what is above it too. */
  #top(): Promise<string> {
    const { workspace, env } = this.#options;
    const git = new Git(workspace, env);
    this.#knownTop ??= orNothing(git.text(["ls-tree", "--name-only", "HEAD"])).then(async (tracked) =>
      tracked ? realpathSync(await git.text(["rev-parse", "--show-toplevel"])) : workspace,
    );
    return this.#knownTop;
  }

  async #workspaceOf({ top }: BranchFolder): Promise<string> {
    return join(top, relative(await this.#top(), this.#options.workspace));
  }

  #folderOf(cursor: string): BranchFolder {
    return new BranchFolder(join(this.#options.folder, cursor));
  }
}
