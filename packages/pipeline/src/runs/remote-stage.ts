import type { Budget } from "@attractor/agent";
import type { BranchesElsewhere } from "../workspace/copies/branch-copies.js";

/** What stands in for the rest of a run, in a process that runs only one of its stages. */
export interface RemoteStage {
  /** It counts what is spent in other processes too. */
  readonly budget: Budget;
  readonly snapshotFolder: string;
  readonly branches: BranchesElsewhere;
  /** The stage never waits for a person: it pauses, and is run again with an answer, or with this set. */
  readonly timeIsUp: boolean;
  /** Puts the journals and the workspace where another process would find them. */
  save(): Promise<void>;
}
