import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { findGitLayout } from "../environment/git-layout.js";
import { resolveLinks } from "../environment/paths.js";
import { fromRaw, toRaw } from "../git/raw-text.js";
import type { Masker } from "../secrets/masker.js";
import { diff, type LocatedChange, locatedChanges, type PathChange, pathChanges } from "./diff.js";
import { type MergeOptions, type MergeResult, merge } from "./merge.js";
import { wasIgnored } from "./restore/plan.js";
import { type RestoreResult, type RevertOptions, revert } from "./restore/restore.js";
import { type Interval, netChanges } from "./store/intervals.js";
import { ObjectStore } from "./store/object-store.js";
import { Owner, projectStore, snapshotStoreOf, withLock } from "./store/owners.js";
import { failedTo } from "./store/snapshot-error.js";
import { type Listing, Trees } from "./store/trees.js";
import { Repository, surroundingsOf } from "./take/repository.js";
import { type AtRisk, changedFolders, foldersAround, loadScan, type Scan, saveScan } from "./take/scan-cache.js";
import { Scanner, type Workspace } from "./take/scanner.js";

/** Where snapshots are kept. */
export type SnapshotsLocation =
  | {
      /** A store, which is made if need be. Deleting it frees the snapshots. */
      readonly folder: string;
    }
  | {
      /** Attractor's home, in which each project has one store. */
      readonly home: string;
      /** The run or session that holds the snapshots, until `deleteSnapshots`. */
      readonly owner: string;
      /** The folder whose store a new owner joins, if the workspace is a copy of it. */
      readonly project?: string;
    };

/** What to take snapshots of, and where to keep them. */
export type SnapshotsOptions = SnapshotsLocation & {
  readonly workspace: string;
  /** Folders to leave out, should they lie in the workspace. */
  readonly exclude?: readonly string[];
  /** Records only the files that git would commit, as a plain git tree. Only such a snapshot may leave the machine. */
  readonly sourceOnly?: boolean;
  /** Is called every two seconds while a snapshot or a restore goes on. */
  readonly onProgress?: (progress: SnapshotProgress) => void;
  /** What masks diffs. By default, private keys and all tokens of well-known issuers are masked. */
  readonly masker?: Masker;
};

export interface SnapshotProgress {
  readonly activity: "snapshot" | "restore";
  /** How many it has dealt with so far. */
  readonly files: number;
}

/** How much to restore. */
export interface RestoreOptions extends RevertOptions {
  /**
   * The snapshot that the files are expected to match. Only what differs from it is restored, and such a file that
   * has changed again since is a conflict. By default it is the files as they are now, and whatever is in the way of
   * `paths` then goes.
   */
  readonly from?: string;
}

/** Where alone a scan looks. Unless it `isAll` that has changed, the next scan makes up for the rest. */
interface Scope {
  readonly paths: readonly string[];
  readonly isAll: boolean;
}

const PROGRESS_INTERVAL_MS = 2000;
/** A scan that found nothing new is still worth saving if it had to look into this many folders. */
const MANY_FOLDERS = 50;

/**
 * The history of a workspace, in a git store of its own. The workspace need not be a repository, and if it is one, its
 * hooks and filters play no part.
 */
export class Snapshots {
  readonly #workspace: Workspace;
  readonly #owner: Owner;
  readonly #onProgress: SnapshotsOptions["onProgress"];
  readonly #masker: Masker | undefined;
  #scan: Scan | undefined;
  #latest: Promise<unknown> = Promise.resolve();
  #working:
    | { readonly activity: SnapshotProgress["activity"]; readonly counter: { readonly files: number } }
    | undefined;

  private constructor(
    workspace: Workspace,
    owner: Owner,
    { onProgress, masker }: Pick<SnapshotsOptions, "onProgress" | "masker">,
  ) {
    this.#workspace = workspace;
    this.#owner = owner;
    this.#onProgress = onProgress;
    this.#masker = masker;
  }

  static open(options: SnapshotsOptions): Promise<Snapshots> {
    return Snapshots.#open(options).catch(failedTo(`keep snapshots of ${options.workspace}`));
  }

  static async #open(options: SnapshotsOptions): Promise<Snapshots> {
    const { exclude = [], sourceOnly = false } = options;
    const path = real(options.workspace);
    const surroundings = await surroundingsOf(path);
    const [folder, owner, ours] =
      "folder" in options
        ? [options.folder, "default", options.folder]
        : [
            snapshotStoreOf(options.home, options.owner) ?? projectStore(options.home, real(options.project ?? path)),
            options.owner,
            options.home,
          ];
    const store = ObjectStore.open(real(folder));
    const workspace = {
      store,
      path,
      surroundings,
      sourceOnly,
      tracked: new Map(),
      listings: new Map(),
      exclude: [store.folder, ...[ours, ...exclude].map(real)],
    };
    return new Snapshots(workspace, new Owner(store, owner), options);
  }

  /** The same store, owner and ignore rules for another folder. Restoring into an empty or missing one fills it. */
  at(folder: string): Snapshots {
    const path = real(folder);
    const { surroundings } = this.#workspace;
    const layout = findGitLayout(path);
    const isInCopy = layout && join(layout.root, fromRaw(surroundings.prefix), "/") === `${path}/`;
    const repository = isInCopy ? new Repository(layout) : surroundings.repository;
    return new Snapshots(
      { ...this.#workspace, path, isCopy: true, surroundings: { ...surroundings, repository } },
      this.#owner,
      { onProgress: this.#onProgress, masker: this.#masker },
    );
  }

  /** Records the workspace as it is. While nothing changes, the id stays the same. */
  take(): Promise<string> {
    return this.#inTurn("take a snapshot of", () => this.#take());
  }

  /**
   * The same, with `ignoredPaths`, for a caller who may know every file and folder that has changed since the last
   * snapshot.
   * @internal
   */
  takeKnowing(paths: readonly string[] | undefined): Promise<{ id: string; ignored: string[] }> {
    return this.#inTurn("take a snapshot of", async () => {
      const id = await this.#take(paths && { paths, isAll: true });
      return { id, ignored: this.#ignored() };
    });
  }

  /**
   * Restores `to` from `from`, the latest snapshot, and looks only at the folders in which the two differ. It resolves
   * to the conflicts.
   * @internal
   */
  async advance(from: string, to: string): Promise<string[]> {
    const changes = await this.#trees().changes(from, to).catch(failedTo("compare snapshots"));
    const scope = { paths: Array.from(changes.keys(), fromRaw), isAll: false };
    return changes.size === 0 ? [] : (await this.#revert(() => [{ before: to, after: from }], {}, scope)).conflicts;
  }

  /** What a restore might not bring back of the workspace as it is. */
  atRisk(): Promise<readonly AtRisk[]> {
    return this.#inTurn("take a snapshot of", async () => {
      if (!this.#scan) await this.#take();
      return this.#scan?.root.atRisk ?? [];
    });
  }

  /** Puts the workspace back as a snapshot has it, having saved what that replaces. On a conflict it touches nothing. */
  restore(
    id: string,
    { from, paths, force = paths !== undefined && !from }: RestoreOptions = {},
  ): Promise<RestoreResult> {
    return this.#revert((current) => [{ before: id, after: from ?? current }], { paths, force });
  }

  /** Takes back what changed within some intervals, given oldest first, and keeps what changed between and after them. */
  revert(intervals: readonly Interval[], options: RevertOptions = {}): Promise<RestoreResult> {
    return this.#revert(() => intervals, options);
  }

  /** All that differs between two snapshots. A file that has become or ceased to be source counts as modified. */
  changes(from: string, to: string): Promise<PathChange[]> {
    return this.#trees().changes(from, to).then(pathChanges, failedTo("compare snapshots"));
  }

  /** The source files that were added, changed or removed between two snapshots. */
  async changedPaths(from: string, to: string): Promise<string[]> {
    const source = (await this.changes(from, to)).filter(({ category }) => category === "source");
    return source.map(({ path }) => path).filter((path) => !path.endsWith("/"));
  }

  /** The source files in a snapshot. */
  async paths(id: string): Promise<string[]> {
    return (await this.#sourceFiles(id)).map(([path]) => fromRaw(path));
  }

  /** Those of them that are symbolic links. */
  async links(id: string): Promise<string[]> {
    return (await this.#sourceFiles(id)).flatMap(([path, { type }]) => (type === "link" ? fromRaw(path) : []));
  }

  /** Whether git would ignore a path by the rules that a snapshot has. */
  ignores(id: string, path: string): Promise<boolean> {
    return wasIgnored(this.#trees(), this.#workspace, id, toRaw(path)).catch(failedTo("read a snapshot"));
  }

  /** The text of a file in a snapshot, if it has that file's content. */
  async read(id: string, path: string): Promise<string | undefined> {
    const entry = await this.#trees().entryAt(id, toRaw(path));
    const hasContent = entry?.type === "file" || entry?.type === "link";
    return hasContent ? (await this.#workspace.store.read("blob", entry.id)).toString() : undefined;
  }

  /**
   * Git's id of what a snapshot has at a path: a file's content, or the commit of a branch or a stash.
   * @internal
   */
  async objectAt(id: string, path: string): Promise<string | undefined> {
    return (await this.#trees().entryAt(id, toRaw(path)))?.id;
  }

  /** The change between two snapshots, in git's patch format. What is no source file, or is a secret, is only named. */
  async diff(from: string, to: string): Promise<string> {
    return (await this.summarize([{ before: from, after: to }])).diff;
  }

  /** What changed within some intervals, given oldest first, as one change. Paths that changed only between them are not in it. */
  summarize(intervals: readonly Interval[]): Promise<{ changes: PathChange[]; diff: string }> {
    return this.#locked("compare snapshots of", async () => {
      const trees = this.#trees();
      const changes = await netChanges(trees, intervals);
      return { changes: pathChanges(changes), diff: await diff(trees, changes, this.#masker) };
    });
  }

  /** The changes that `summarize` gives, without the cost of a diff. Each generated file names its folder. */
  netChanges(intervals: readonly Interval[]): Promise<LocatedChange[]> {
    const trees = this.#trees();
    return netChanges(trees, intervals)
      .then((changes) => locatedChanges(trees, changes, intervals))
      .catch(failedTo("compare snapshots"));
  }

  /** Combines what two snapshots changed since a third into a new snapshot. It touches no file. */
  merge(base: string, ours: string, theirs: string, options: MergeOptions = {}): Promise<MergeResult> {
    return this.#locked("merge snapshots of", async () => {
      const result = await merge(this.#trees(), [base, ours, theirs], options);
      if ("id" in result) this.#owner.hold([result.id]);
      return result;
    });
  }

  /** The top-most files and folders that git ignores now, or that are litter, with no slash at the end. */
  async ignoredPaths(): Promise<string[]> {
    await this.take();
    return this.#ignored();
  }

  #sourceFiles(id: string): Promise<Listing> {
    return this.#trees().sourceFiles(id, this.#workspace.listings).catch(failedTo("read a snapshot"));
  }

  #ignored(): string[] {
    return this.#scan?.root.ignored.toSorted().map(fromRaw) ?? [];
  }

  #revert(
    intervalsOf: (current: string) => readonly Interval[],
    options: RevertOptions,
    scope?: Scope,
  ): Promise<RestoreResult> {
    return this.#inTurn("restore", async () => {
      mkdirSync(this.#workspace.path, { recursive: true });
      const current = await this.#take(scope);
      const watch = (counter: { readonly files: number }): void => {
        this.#working = { activity: "restore", counter };
      };
      return revert(
        { workspace: this.#workspace, current, take: () => this.#take(scope), watch },
        intervalsOf(current),
        options,
      );
    });
  }

  async #take(scope?: Scope): Promise<string> {
    const { store, path, exclude, sourceOnly, isCopy } = this.#workspace;
    const key = `${path} ${sourceOnly}`;
    const scanner = new Scanner(this.#workspace);
    this.#working = { activity: "snapshot", counter: scanner };
    const previous = this.#scan ?? loadScan(store, key);
    const changed =
      previous &&
      (scope ? foldersAround(previous, scope.paths) : await changedFolders(store, path, previous, exclude, isCopy));
    const scan = await scanner.scan(previous, changed);
    this.#owner.hold([...scan.root.held, scan.root.id]);
    // Saving a large scan costs more than looking again at a few files whose times alone are new.
    const isAsBefore = this.#scan && changed ? scan.root.id === previous?.root.id : scan.root === previous?.root;
    const isNews = !isAsBefore || (changed?.size ?? 0) > MANY_FOLDERS;
    if (isNews && !isCopy && !scope) saveScan(store, key, scan);
    this.#scan = previous && scope?.isAll === false ? { ...scan, startedAt: previous.startedAt } : scan;
    return scan.root.id;
  }

  /** A snapshot taken in the middle of a restore would show a state that never was. */
  #inTurn<Result>(action: string, work: () => Promise<Result>): Promise<Result> {
    const report = (): void =>
      this.#working && this.#onProgress?.({ activity: this.#working.activity, files: this.#working.counter.files });
    const run = (): Promise<Result> => {
      const timer = setInterval(report, PROGRESS_INTERVAL_MS);
      return this.#locked(action, work).finally(() => clearInterval(timer));
    };
    const result = this.#latest.then(run, run);
    this.#latest = result;
    return result;
  }

  #locked<Result>(action: string, work: () => Promise<Result>): Promise<Result> {
    const { store, path } = this.#workspace;
    return withLock(store.folder, "use", work).catch(failedTo(`${action} ${path}`));
  }

  #trees(): Trees {
    return new Trees(this.#workspace.store);
  }
}

function real(path: string): string {
  return resolveLinks(resolve(path));
}
