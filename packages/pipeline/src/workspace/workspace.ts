import type { Interval, PathChange, Snapshots } from "@attractor/agent";

export type Variables = Readonly<Record<string, string | undefined>>;

/** Something about a workspace that a person must put right. The run pauses for it. */
export class WorkspaceError extends Error {
  override readonly name = "WorkspaceError";
}

/** A branch of a parallel node: the cursor that names its copy, and its first node, by which people know it. */
export interface Branch {
  readonly cursor: string;
  readonly id: string;
}

/** The snapshots between which a merge changes the workspace, or why the branches cannot be merged. */
export type Merge = { readonly from: string; readonly to: string } | { readonly problem: string };

export interface SetAsideOptions {
  /** Where to keep what a merged branch wrote that cannot be merged. */
  readonly setAside: string;
  warn(message: string): void;
}

export interface LandOptions extends SetAsideOptions {
  /** The branches that were merged, and all those whose copies are to go. */
  readonly kept: readonly Branch[];
  readonly all: readonly Branch[];
  /** Is told what the merge changed. */
  report(changes: readonly PathChange[]): void;
}

/** The files that stages work on: a run's own folder, or a branch's copy of it. It takes paths, and knows no stage. */
export interface Workspace {
  readonly path: string;
  /** The variables that commands in it inherit. In a copy, none leads back to the original. */
  readonly env: Variables;
  /** For a copy that has only just been made, its snapshot. It holds until somebody writes in the copy. */
  readonly madeAs?: string;
  /** Its history, to compare, read and restore. */
  snapshots(): Promise<Snapshots>;
  /** Records the files as they are now. */
  snapshot(): Promise<string>;

  /** The copy in which a cursor works, given the isolated branches that it is inside. It is made on first use. */
  copyFor(isolation: readonly string[], signal: AbortSignal): Promise<Workspace>;
  /** Whether a branch has work in a copy that has been neither merged nor dropped. */
  hasCopy(branch: Branch): boolean;
  /** What a branch has changed in its copy. */
  diffOfCopy(branch: Branch): Promise<string>;
  /** Works out what these files would be with the changes of some branches, all or none. It touches nothing. */
  merge(branches: readonly Branch[]): Promise<Merge>;
  /** Carries a merge out, and removes the copies. If it cannot, it changes nothing and resolves to the reason. */
  land(merge: Merge, options: LandOptions): Promise<string | undefined>;

  // A queue lands one branch at a time, and its copies outlast each landing.

  /** The snapshots between which a branch has changed its copy, unless that is gone. */
  changeOfCopy(branch: Branch): Promise<Interval | undefined>;
  /** Takes the files from their latest snapshot to another. If it cannot, it changes nothing and names the conflicts. */
  advance(interval: Interval): Promise<string[]>;
  /** Forgets a branch's work, and keeps its copy for the next. With `options`, that work has landed. */
  releaseCopy(branch: Branch, options?: SetAsideOptions): Promise<void>;
  /** The same for a branch whose work will not land. That is kept until the run is removed. */
  keepWorkOf(branch: Branch): Promise<Interval | undefined>;
  /** Removes the copies that are kept for a next branch. */
  removeUnusedCopies(): Promise<void>;

  /**
   * If the run has a git branch and these are its files, commits them, and resolves to the branch's head. It rejects
   * if the branch cannot be made to hold them all.
   */
  commit(subject: string, body: string): Promise<string | undefined>;
}
