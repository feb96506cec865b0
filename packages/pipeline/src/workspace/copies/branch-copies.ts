import { existsSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import type { Interval } from "@attractor/agent";
import { Git, orNothing, resolveLinks } from "@attractor/agent/internal";
import { listPaths } from "../../record/list-paths.js";
import { fileName } from "../run-folder/files.js";
import type { Branch, LandOptions, Merge, Variables, Workspace } from "../workspace.js";
import type { WorkspaceHistory } from "../workspace-history.js";
import { BranchFolder } from "./branch-folder.js";
import { ReusableCopy, type Setup } from "./copy.js";
import { copyFiles } from "./copy-tree.js";
import { namesIn, removeTree, writtenSince } from "./entries.js";
import { relocateVariables } from "./relocate.js";

/** Isolated branches that worked on other machines. */
export interface BranchesElsewhere {
  /** The snapshots between which each changed its workspace, by its cursor. */
  readonly changes: ReadonlyMap<string, { readonly base: string; readonly head: string }>;
  /** Where a person finds their files. */
  readonly place: string;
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
  /** Ends what a branch's commands left running in a workspace, which would otherwise write into the next branch's. */
  stopCommandsIn(workspace: string): Promise<void>;
}

/** A folder for a copy, and the branch that had it last. `copy` is lacking if another process made it. */
interface Slot {
  readonly name: string;
  holder: string | undefined;
  copy?: ReusableCopy;
}

type Place = Pick<Workspace, "path" | "env">;

/** The workspaces of isolated branches. A branch that has ended is kept as a snapshot, and its copy goes to the next. */
export class BranchCopies {
  readonly #options: BranchCopiesOptions;
  readonly #places = new Map<string, Promise<Place>>();
  readonly #endings = new Map<string, Promise<void>>();
  #knownSlots: Set<Slot> | undefined;
  #knownTop: Promise<string> | undefined;

  constructor(options: BranchCopiesOptions) {
    this.#options = {
      ...options,
      folder: resolveLinks(options.folder),
      exclude: options.exclude.map((path) => resolveLinks(path)),
    };
  }

  /** Where a cursor works, given its enclosing isolated branches. */
  placeOf(isolation: readonly string[], signal: AbortSignal): Promise<Place> {
    const { workspace, env, elsewhere } = this.#options;
    const cursor = isolation.at(-1);
    if (cursor === undefined || elsewhere) return Promise.resolve({ path: workspace, env });
    const place = this.#places.get(cursor) ?? this.#open(cursor, isolation.slice(0, -1), signal);
    this.#places.set(cursor, place);
    return place;
  }

  /** Whether a branch has work that has been neither merged nor dropped. */
  has({ cursor }: Branch): boolean {
    return this.#folderOf(cursor).has("base");
  }

  /** What a branch has changed, as a unified diff. */
  async diff({ cursor }: Branch): Promise<string> {
    const change = await this.#changeOf(cursor);
    return change ? (await this.#options.history.at(this.#options.workspace)).diff(change.before, change.after) : "";
  }

  async merge(workspace: string, branches: readonly Branch[]): Promise<Merge> {
    const snapshots = await this.#options.history.at(workspace);
    const from = await this.#options.history.take(workspace);
    let to = from;
    for (const { cursor, id } of branches) {
      const change = await this.#changeOf(cursor);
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

  async #open(cursor: string, outer: readonly string[], signal: AbortSignal): Promise<Place> {
    const folder = this.#folderOf(cursor);
    const top = await this.#top();
    if (!folder.holdsCopy) {
      const { env } = await this.placeOf(outer, signal);
      const parent = outer.at(-1);
      await this.#assign(cursor, { from: parent === undefined ? top : this.#folderOf(parent).top, env, signal });
    }
    const env = relocateVariables(this.#options.env, { from: top, to: folder.top });
    return { path: await this.#workspaceOf(folder), env };
  }

  async #assign(cursor: string, source: { from: string; env: Variables; signal: AbortSignal }): Promise<void> {
    const { history, exclude, setupFor } = this.#options;
    const folder = this.#folderOf(cursor);
    // After a crash, the journal may lack the end of a branch whose copy was already handed on.
    const earlier = folder.has("head") ? await this.#changeOf(cursor) : undefined;
    const slot = await this.#takeSlot(cursor, source.from);
    const { copy } = slot;
    // If this branch is cancelled halfway, the next must not trust what is there.
    slot.copy = undefined;
    const to = join(this.#options.folder, slot.name, "workspace");
    const workspace = relative(await this.#top(), this.#options.workspace);
    const isReused = copy?.from === source.from && (await copy.refresh(source.signal));
    slot.copy = isReused
      ? copy
      : await ReusableCopy.make({ ...source, to, exclude, workspace, setup: setupFor(cursor) });
    folder.write("copy", slot.name);
    const path = await this.#workspaceOf(folder);
    history.exposedSince.delete(path);
    const base = await history.take(path);
    if (earlier) await (await history.at(path)).restore(earlier.after, { from: earlier.before, force: true });
    else folder.write("base", base);
    folder.erase("head");
  }

  async #takeSlot(cursor: string, from: string): Promise<Slot> {
    const slots = this.#slots();
    const free = [...slots].filter(({ holder }) => holder !== undefined && this.#options.hasEnded(holder));
    const slot = free.find(({ copy }) => copy?.from === from) ?? free[0];
    if (!slot) {
      const names = new Set(Array.from(slots, ({ name }) => name));
      let number = 1;
      while (names.has(`copy-${number}`)) number++;
      const added = { name: `copy-${number}`, holder: cursor };
      slots.add(added);
      return added;
    }
    const { holder } = slot;
    slot.holder = cursor;
    if (holder !== undefined) await this.#end(holder);
    return slot;
  }

  /** Records what a branch left in its copy, which is then free. */
  #end(cursor: string): Promise<void> {
    const record = async (): Promise<void> => {
      const folder = this.#folderOf(cursor);
      if (!folder.holdsCopy || !existsSync(folder.top)) return;
      const { history, stopCommandsIn } = this.#options;
      const from = await this.#workspaceOf(folder);
      await stopCommandsIn(from);
      // Ignored files have no history to merge by, but a plan or a report among them was paid for.
      const ignored = await (await history.at(from)).ignoredPaths();
      await copyFiles(
        from,
        folder.ignored,
        ignored.flatMap((path) => writtenSince(from, path, folder.beganAtMs)),
      );
      folder.write("head", await history.take(from));
    };
    const ending = this.#endings.get(cursor) ?? record();
    this.#endings.set(cursor, ending);
    return ending;
  }

  async #setAsideIgnored({ cursor, id }: Branch, { setAside, warn }: LandOptions): Promise<void> {
    await this.#end(cursor);
    const { ignored } = this.#folderOf(cursor);
    const names = namesIn(ignored);
    const to = join(setAside, fileName(id));
    await copyFiles(ignored, to, names);
    if (names.length > 0) warn(`What ${id} wrote to ignored files (${listPaths(names)}) is not merged. It is in ${to}`);
  }

  async #drop(cursor: string): Promise<void> {
    const folder = this.#folderOf(cursor);
    const slot = [...this.#slots()].find(({ holder }) => holder === cursor);
    // No other branch may take the slot while it is being removed.
    if (slot) slot.holder = undefined;
    await this.#endings.get(cursor);
    if (folder.holdsCopy) await this.#options.stopCommandsIn(await this.#workspaceOf(folder));
    folder.erase("base");
    await removeTree(folder.path);
    if (slot) await removeTree(join(this.#options.folder, slot.name));
    if (slot) this.#slots().delete(slot);
    for (const known of [this.#places, this.#endings]) known.delete(cursor);
  }

  /** Most branches no longer have a copy, so the files that each changed are written out for a person. */
  async #conflict(what: string, paths: readonly string[], branches: readonly Branch[]): Promise<string> {
    const { elsewhere, folder, history, workspace } = this.#options;
    const problem = `${what}: ${listPaths(paths)}. Nothing was merged.`;
    if (elsewhere) return `${problem} The branches' copies are in ${elsewhere.place}`;
    const snapshots = await history.at(workspace);
    for (const { cursor } of branches) {
      const change = await this.#changeOf(cursor);
      const changed = change ? await snapshots.changedPaths(change.before, change.after) : [];
      if (change && changed.length > 0)
        await snapshots.at(join(folder, cursor, "changed")).restore(change.after, { paths: changed });
    }
    return `${problem} The files that each branch changed are in ${folder}`;
  }

  async #changeOf(cursor: string): Promise<Interval | undefined> {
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

  #slots(): Set<Slot> {
    this.#knownSlots ??= new Set(
      namesIn(this.#options.folder).flatMap((holder) => {
        const folder = this.#folderOf(holder);
        const name = folder.holdsCopy ? folder.read("copy") : undefined;
        return name === undefined ? [] : [{ name, holder }];
      }),
    );
    return this.#knownSlots;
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
