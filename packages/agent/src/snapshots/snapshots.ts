import { mkdir } from "node:fs/promises";
import { resolve } from "node:path";
import { resolveLinks } from "../environment/paths.js";
import { fromRaw, records } from "../git/raw-text.js";
import { GitStore } from "./git-store.js";
import { merge } from "./merge.js";

import type { RestoreOptions } from "./restore.js";
import { WorkTree } from "./work-tree.js";

/** What to take snapshots of, and where to keep them. */
export interface SnapshotsOptions {
  /** The store, which is made if need be. Deleting it frees the snapshots. */
  folder: string;
  workspace: string;
  /** Folders to leave out besides the ignored ones, should they lie in the workspace. */
  exclude?: readonly string[];
}

/**
 * The history of a workspace's files, in a git store of its own. The workspace need not be a repository, and if it is
 * one, its index, branches, hooks and filters play no part. Ignored files and empty folders are left out.
 */
export class Snapshots {
  readonly #tree: WorkTree;
  #latest: Promise<unknown> = Promise.resolve();

  private constructor(tree: WorkTree) {
    this.#tree = tree;
  }

  static async open({ folder, workspace, exclude = [] }: SnapshotsOptions): Promise<Snapshots> {
    const { readOuterRules } = await import("./outer-rules.js");
    const store = await GitStore.open(real(folder));
    const rules = await readOuterRules(real(workspace), [folder, ...exclude].map(real));
    return new Snapshots(new WorkTree(store, real(workspace), rules));
  }

  /** The same store and ignore rules for another folder. Restoring into an empty or missing one fills it. */
  at(workspace: string): Snapshots {
    return new Snapshots(new WorkTree(this.#tree.store, real(workspace), this.#tree.rules));
  }

  /** Records the files as they are. The same content gives the same id. */
  take(): Promise<string> {
    return this.#inTurn(() => this.#tree.take());
  }

  /** Puts files back as they were. If there are conflicts, nothing is touched. To undo a step: `restore(before, {from: after})`. */
  restore(id: string, options: RestoreOptions = {}): Promise<{ conflicts: string[] }> {
    return this.#inTurn(async () => {
      const { restore } = await import("./restore.js");
      await mkdir(this.#tree.path, { recursive: true });
      return { conflicts: (await restore(this.#tree, id, options)).map(fromRaw) };
    });
  }

  /** The files that were added, changed or removed between two snapshots. */
  async changedPaths(from: string, to: string): Promise<string[]> {
    return [...(await this.#tree.store.changes(from, to)).keys()].map(fromRaw);
  }

  /** The files in a snapshot. */
  async paths(id: string): Promise<string[]> {
    return records(await this.#tree.store.git(["ls-tree", "-r", "-z", "--name-only", id])).map(fromRaw);
  }

  /** The text of a file in a snapshot, if it has that file. */
  async read(id: string, path: string): Promise<string | undefined> {
    const { exitCode, stdout } = await this.#tree.store.tryGit(["cat-file", "blob", `${id}:${path}`]);
    return exitCode === 0 ? fromRaw(stdout) : undefined;
  }

  /** The change between two snapshots, in git's patch format. */
  async diff(from: string, to: string): Promise<string> {
    return fromRaw(await this.#tree.store.compare(from, to, ["--patch", "--find-renames"]));
  }

  /** Combines what two snapshots changed since a third into a new snapshot. It touches no file. */
  async merge(base: string, ours: string, theirs: string): Promise<{ id: string } | { conflicts: string[] }> {
    const result = await merge(this.#tree.store, base, ours, theirs);
    return "id" in result ? result : { conflicts: result.conflicts.map(fromRaw) };
  }

  /** The top-most files and folders that snapshots leave out as ignored, with no slash at the end. */
  ignoredPaths(): Promise<string[]> {
    return this.#inTurn(async () => (await this.#tree.ignored()).map(fromRaw));
  }

  /** A snapshot taken in the middle of a restore would show a state that never was. */
  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#latest.then(work, work);
    this.#latest = result;
    return result;
  }
}

function real(path: string): string {
  return resolveLinks(resolve(path));
}
