import type { Snapshots } from "@attractor/agent";
import type { Worktree } from "../record/settings.js";
import type { BranchCopies } from "./branch-copies.js";
import type { Git } from "./git.js";
import type { Branch, LandOptions, Merge, Workspace } from "./workspace.js";
import type { WorkspaceHistory } from "./workspace-history.js";
import { commitAll } from "./worktree.js";

/** What a run's workspace shares with its copies. */
export interface WorkspaceParts {
  readonly history: WorkspaceHistory;
  readonly copies: BranchCopies;
  readonly git: Git;
}

/** A workspace in a folder of this machine. */
export class LocalWorkspace implements Workspace {
  readonly path: string;
  readonly #parts: WorkspaceParts;
  readonly #worktree: Worktree | undefined;
  /** Branches that share the folder take turns to commit. */
  #lastCommit: Promise<unknown> = Promise.resolve();

  constructor(path: string, parts: WorkspaceParts, worktree?: Worktree) {
    this.path = path;
    this.#parts = parts;
    this.#worktree = worktree;
  }

  snapshots(): Promise<Snapshots> {
    return this.#parts.history.at(this.path);
  }

  snapshot(): Promise<string> {
    return this.#parts.history.take(this.path);
  }

  async diff(before: string, after: string): Promise<string> {
    return (await this.snapshots()).diff(before, after);
  }

  async copyFor(isolation: readonly string[], signal: AbortSignal): Promise<Workspace> {
    const path = await this.#parts.copies.workspaceOf(isolation, signal);
    return path === this.path ? this : new LocalWorkspace(path, this.#parts);
  }

  hasCopy(branch: Branch): boolean {
    return this.#parts.copies.has(branch);
  }

  diffOfCopy(branch: Branch): Promise<string> {
    return this.#parts.copies.diff(branch);
  }

  merge(branches: readonly Branch[]): Promise<Merge> {
    return this.#parts.copies.merge(this.path, branches);
  }

  land(merge: Merge, options: LandOptions): Promise<string | undefined> {
    return this.#parts.copies.land(this.path, merge, options);
  }

  async commit(subject: string, body: string): Promise<string | undefined> {
    const worktree = this.#worktree;
    if (!worktree) return undefined;
    const commit = this.#lastCommit.then(() => commitAll(this.#parts.git, worktree, subject, body));
    this.#lastCommit = Promise.allSettled([commit]);
    return commit;
  }
}
