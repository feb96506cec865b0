import { Snapshots, type SnapshotsLocation } from "@attractor/agent";
import { isInside } from "@attractor/agent/internal";

export interface WorkspaceHistoryOptions {
  readonly location: SnapshotsLocation & { readonly sourceOnly?: boolean };
  /** The run's workspace, and the folder that holds its branches' copies of it. */
  readonly workspace: string;
  readonly copies: string;
  /** The run's own folders, in case they lie inside the workspace. */
  readonly exclude: readonly string[];
}

/** The snapshots of a run's workspace, and of its branches' copies. */
export class WorkspaceHistory {
  readonly #options: WorkspaceHistoryOptions;
  readonly #byWorkspace = new Map<string, Promise<Snapshots>>();
  readonly #latest = new Map<string, string>();
  /** Set once a snapshot has failed, so that a run without git is warned once. */
  broken = false;
  /** Every snapshot that this process has taken or merged. A worker hands them on with its stage. */
  readonly made = new Set<string>();

  constructor(options: WorkspaceHistoryOptions) {
    this.#options = options;
  }

  at(workspace: string): Promise<Snapshots> {
    const snapshots = this.#byWorkspace.get(workspace) ?? this.#open(workspace);
    this.#byWorkspace.set(workspace, snapshots);
    return snapshots;
  }

  async take(workspace: string): Promise<string> {
    const id = await (await this.at(workspace)).take();
    this.#latest.set(workspace, id);
    this.made.add(id);
    return id;
  }

  /** One stage's end is the next one's start, which saves a snapshot for each stage. */
  async latest(workspace: string): Promise<string> {
    return this.#latest.get(workspace) ?? this.take(workspace);
  }

  /** Called when a person may have edited the workspace. */
  forgetLatest(workspace: string): void {
    this.#latest.delete(workspace);
  }

  /** A copy ignores what its original ignores. */
  async #open(workspace: string): Promise<Snapshots> {
    const { location, workspace: original, copies, exclude } = this.#options;
    const isCopy = workspace !== original && isInside(workspace, copies);
    return isCopy ? (await this.at(original)).at(workspace) : Snapshots.open({ ...location, workspace, exclude });
  }
}
