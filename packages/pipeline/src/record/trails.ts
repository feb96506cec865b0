import type { Outcome } from "../engine/outcome.js";
import type { BranchResult, Notice, StageOrder } from "../engine/protocol.js";
import { MAIN } from "../engine/state.js";
import type { StageWork } from "./records.js";

/** A finished attempt, with all that a later stage may be told about it. */
export interface PastAttempt extends StageWork, Pick<StageOrder, "cursor" | "execution" | "restarts"> {
  readonly outcome: Outcome;
  /** For a parallel node, each branch with its last few attempts. */
  readonly branches?: readonly (BranchResult & { readonly attempts: readonly PastAttempt[] })[];
}

/** The last few attempts that led a cursor to where it is. */
export interface Trail {
  recent: PastAttempt[];
  count: number;
  failures: number;
}

const RECENT = 40;

/** Stages' outputs, as far as prompts need them. Older ones stay in the journal alone. */
export class Trails {
  /** Every attempt at a gate that was answered in free text, oldest first. */
  readonly comments: PastAttempt[] = [];
  readonly #byCursor = new Map<string, Trail>();
  readonly #latestByNode = new Map<string, PastAttempt>();

  of(cursor: string): Trail {
    const trail = this.#byCursor.get(cursor) ?? { recent: [], count: 0, failures: 0 };
    this.#byCursor.set(cursor, trail);
    return trail;
  }

  /** A node's latest attempt: on this cursor's trail if it is there, else anywhere in the run. */
  latest(node: string, cursor: string = MAIN): PastAttempt | undefined {
    return this.of(cursor).recent.findLast((past) => past.node === node) ?? this.#latestByNode.get(node);
  }

  add({ cursor, execution, restarts, gather }: StageOrder, work: StageWork, outcome: Outcome): void {
    const branches = gather?.map((branch) => ({
      ...branch,
      attempts: this.of(branch.cursor).recent.filter((attempt) => attempt.cursor === branch.cursor),
    }));
    const past = { ...work, cursor, execution, restarts, outcome, branches };
    if (outcome.contextUpdates?.["human.gate.text"]) this.comments.push(past);
    const trail = this.of(cursor);
    trail.recent = [...trail.recent.slice(1 - RECENT), past];
    trail.count++;
    if (past.outcome.status === "fail") trail.failures++;
    this.#latestByNode.set(past.node, past);
  }

  follow(notice: Notice): void {
    if (notice.type === "branch_started") this.#byCursor.set(notice.cursor, { ...this.of(notice.parent) });
    if (notice.type === "loop_restarted") this.forget(notice.cursor);
  }

  forget(cursor: string): void {
    this.#byCursor.delete(cursor);
  }
}
