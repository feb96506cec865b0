import { type Masker, type SnapshotProgress, Snapshots, type SnapshotsLocation } from "@attractor/agent";
import { isInside } from "@attractor/agent/internal";

export interface WorkspaceHistoryOptions {
  readonly location: SnapshotsLocation & { readonly sourceOnly?: boolean };
  /** The run's workspace, and the folder that holds its branches' copies of it. */
  readonly workspace: string;
  readonly copies: string;
  /** The run's own folders, in case they lie inside the workspace. */
  readonly exclude: readonly string[];
  readonly masker: Masker;
  onProgress(progress: SnapshotProgress): void;
}

/** The snapshots of a run's workspace, and of its branches' copies. */
export class WorkspaceHistory {
  readonly #options: WorkspaceHistoryOptions;
  readonly #byWorkspace = new Map<string, Promise<Snapshots>>();
  /** For each folder, its latest snapshot, if a process that a model had left running was alive when that was taken. */
  readonly exposedSince = new Map<string, string>();
  /** Set once a snapshot has failed: a run without git is warned once, and gives no list of changed files. */
  hasGaps = false;
  /** Set once the user has been told what snapshots cannot bring back. */
  hasNamedRisks = false;
  /** Every snapshot that this process has taken or merged. A worker hands them on with its stage. */
  readonly made = new Set<string>();

  constructor(options: WorkspaceHistoryOptions) {
    this.#options = options;
  }

  at(workspace: string): Promise<Snapshots> {
    const snapshots = this.#byWorkspace.get(workspace) ?? this.#open(workspace);
    this.#byWorkspace.set(workspace, snapshots);
    snapshots.catch(() => this.#byWorkspace.delete(workspace));
    return snapshots;
  }

  async take(workspace: string): Promise<string> {
    const id = await (await this.at(workspace)).take();
    this.made.add(id);
    return id;
  }

  /** A copy ignores what its original ignores. */
  async #open(workspace: string): Promise<Snapshots> {
    const { location, workspace: original, copies, exclude, masker, onProgress } = this.#options;
    const isCopy = workspace !== original && isInside(workspace, copies);
    return isCopy
      ? (await this.at(original)).at(workspace)
      : Snapshots.open({ ...location, workspace, exclude, masker, onProgress });
  }
}
