import type { Snapshots } from "@attractor/agent";
import type { Branch, LandOptions, Merge, Variables, Workspace } from "../workspace.js";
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
  readonly #parts: WorkspaceParts;
  readonly #branch: RunBranch | undefined;

  constructor({ path, env }: Pick<Workspace, "path" | "env">, parts: WorkspaceParts, branch?: RunBranch) {
    this.path = path;
    this.env = env;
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

  async commit(subject: string, body: string): Promise<string | undefined> {
    return this.#branch?.commit(`${subject}\n\n${body}`);
  }
}
