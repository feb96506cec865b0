import type { Outcome } from "../engine/outcome.js";
import type { BranchResult, KeptBranch, KeptStage, Notice, StageOrder } from "../engine/protocol.js";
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
  /** In a branch's second try, the landing at which the first was refused. */
  refusal?: PastAttempt;
}

/** What is remembered of the run, or of one item, however long ago it was. No item sees another's. */
interface Scope {
  readonly outer?: Scope;
  readonly latestByNode: Map<string, PastAttempt>;
  readonly comments: PastAttempt[];
}

const RECENT = 40;

/** Stages' outputs, as far as prompts need them. Older ones stay in the journal alone. */
export class Trails {
  readonly #byCursor = new Map<string, Trail>();
  readonly #run: Scope = { latestByNode: new Map(), comments: [] };
  readonly #scopes = new Map<string, Scope>();
  /** By key, what was said in the branches that a fork takes over. */
  #kept = new Map<string, readonly KeptStage[]>();

  of(cursor: string): Trail {
    const trail = this.#byCursor.get(cursor) ?? { recent: [], count: 0, failures: 0 };
    this.#byCursor.set(cursor, trail);
    return trail;
  }

  /** A node's latest attempt: on this cursor's trail if it is there, else anywhere in its item or outside all items. */
  latest(node: string, cursor: string = MAIN): PastAttempt | undefined {
    return (
      this.of(cursor).recent.findLast((past) => past.node === node) ??
      this.#scopesOf(cursor)
        .findLast(({ latestByNode }) => latestByNode.has(node))
        ?.latestByNode.get(node)
    );
  }

  /** Every attempt at a gate that was answered in free text, but for those of other items, oldest first. */
  commentsFor(cursor: string): PastAttempt[] {
    return this.#scopesOf(cursor).flatMap(({ comments }) => comments);
  }

  add({ cursor, execution, restarts, gather }: StageOrder, work: StageWork, outcome: Outcome): void {
    const branches = gather?.map((branch) => ({ attempts: this.#ownAttempts(branch.cursor), ...branch }));
    const past = { cursor, execution, restarts, outcome, branches, ...work };
    const scope = this.#scopeOf(cursor);
    if (outcome.contextUpdates?.["human.gate.text"]) scope.comments.push(past);
    const trail = this.of(cursor);
    trail.recent = [...trail.recent.slice(1 - RECENT), past];
    trail.count++;
    if (past.outcome.status === "fail") trail.failures++;
    scope.latestByNode.set(past.node, past);
  }

  /** Forgets a branch's first try, but for why it could not land. What people said at its gates still holds. */
  beginAgain({ cursor, execution, restarts }: StageOrder, work: StageWork, outcome: Outcome): void {
    const trail = this.of(cursor);
    const { latestByNode } = this.#scopeOf(cursor);
    const own = this.#ownAttempts(cursor);
    for (const [node, past] of latestByNode) if (past.cursor === cursor) latestByNode.delete(node);
    trail.recent = trail.recent.filter((past) => !own.includes(past));
    trail.count -= own.length;
    trail.failures -= own.filter((past) => past.outcome.status === "fail").length;
    trail.refusal = { ...work, cursor, execution, restarts, outcome };
  }

  expect(branches: readonly KeptBranch[]): void {
    this.#kept = new Map(branches.map(({ key, stages }) => [key, stages]));
  }

  follow(notice: Notice): void {
    if (notice.type === "branch_completed" && notice.kept !== undefined) this.#takeOver(notice.cursor, notice.kept);
    if (notice.type === "branch_started") {
      const outer = this.#scopeOf(notice.parent);
      const scope = notice.item === undefined ? outer : { outer, latestByNode: new Map(), comments: [] };
      this.#byCursor.set(notice.cursor, { ...this.of(notice.parent) });
      if (scope !== this.#run) this.#scopes.set(notice.cursor, scope);
    }
    if (notice.type === "branch_completed" && this.#scopes.delete(notice.cursor)) this.#shorten(notice.cursor);
    if (notice.type === "loop_restarted") this.forget(notice.cursor);
  }

  forget(cursor: string): void {
    this.#byCursor.delete(cursor);
  }

  #takeOver(cursor: string, key: string): void {
    for (const { node, item, status, output } of this.#kept.get(key) ?? []) {
      const past = { node, cursor, output, outcome: { status }, execution: 0, restarts: 0, durationMs: 0 };
      this.of(cursor).recent.push(past);
      if (item === undefined) this.#run.latestByNode.set(node, past);
    }
    this.#kept.delete(key);
  }

  /** Thousands of items may wait for their join, so each keeps only its latest attempt at each node. */
  #shorten(cursor: string): void {
    const own = this.#ownAttempts(cursor);
    this.of(cursor).recent = own.filter((past) => own.findLast(({ node }) => node === past.node) === past);
  }

  #ownAttempts(cursor: string): PastAttempt[] {
    return this.of(cursor).recent.filter((attempt) => attempt.cursor === cursor);
  }

  #scopeOf(cursor: string): Scope {
    return this.#scopes.get(cursor) ?? this.#run;
  }

  /** Outermost first. */
  #scopesOf(cursor: string): Scope[] {
    const scopes: Scope[] = [];
    for (let scope: Scope | undefined = this.#scopeOf(cursor); scope; scope = scope.outer) scopes.unshift(scope);
    return scopes;
  }
}
