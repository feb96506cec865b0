import type { Interval, Snapshots } from "@attractor/agent";
import type { Branch, LandOptions, Merge, SetAsideOptions, Variables, Workspace } from "../workspace.js";
import type { WorkspaceHistory } from "../workspace-history.js";
import type { BranchCopies } from "./branch-copies.js";
import type { RunBranch } from "./run-branch.js";

/** What a run's workspace shares with its copies. */
export interface WorkspaceParts {
  readonly history: WorkspaceHistory;
  readonly copies: BranchCopies;
}

/** A workspace in a folder of this machine. */
export class LocalWorkspace implements Workspace {
  readonly path: string;
  readonly env: Variables;
  madeAs: string | undefined;
  readonly #parts: WorkspaceParts;
  readonly #branch: RunBranch | undefined;

  constructor(
    { path, env, madeAs }: Pick<Workspace, "path" | "env" | "madeAs">,
    parts: WorkspaceParts,
    branch?: RunBranch,
  ) {
    this.path = path;
    this.env = env;
    this.madeAs = madeAs;
    this.#parts = parts;
    this.#branch = branch;
  }

  snapshots(): Promise<Snapshots> {
    return this.#parts.history.at(this.path);
  }

  snapshot(): Promise<string> {
    return this.#parts.history.take(this.path);
  }

  async copyFor(isolation: readonly string[], signal: AbortSignal): Promise<Workspace> {
    const place = await this.#parts.copies.placeOf(isolation, signal);
    return place.path === this.path ? this : new LocalWorkspace(place, this.#parts);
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

  changeOfCopy({ cursor }: Branch): Promise<Interval | undefined> {
    return this.#parts.copies.changeOf(cursor);
  }

  advance(interval: Interval): Promise<string[]> {
    this.madeAs = undefined;
    return this.#parts.copies.advance(this.path, interval);
  }

  releaseCopy(branch: Branch, options?: SetAsideOptions): Promise<void> {
    return this.#parts.copies.release(branch, options);
  }

  keepWorkOf(branch: Branch): Promise<Interval | undefined> {
    return this.#parts.copies.keep(branch);
  }

  removeUnusedCopies(): Promise<void> {
    return this.#parts.copies.removeUnused();
  }

  async commit(subject: string, body: string): Promise<string | undefined> {
    const branch = this.#branch;
    return branch && this.#parts.copies.write(this.path, () => branch.commit(`${subject}\n\n${body}`));
  }
}
