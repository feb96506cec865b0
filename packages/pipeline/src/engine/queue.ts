// `workspace=queue`: the branches that have succeeded land one at a time, in the order that they came to their join.
import { nodeOf } from "../language/graph/edges.js";
import { endBranch, newBranch, placeOf } from "./branches.js";
import { refOf, startAttempt } from "./orders.js";
import { isFailure, type Outcome, reasonOf } from "./outcome.js";
import type { Landing, StageOrder } from "./protocol.js";
import { type BranchEnd, branchCount, branchName, type Cursor, MAIN, type RunState, type Transition } from "./state.js";

const AGAIN = "-again";
const MERGED = "-merged";

/** The copies in which a branch makes its first and its second try. */
export function triesOf(cursor: string): [string, string] {
  return [cursor, cursor + AGAIN];
}

/** The copy in which `land_command` checks a try, merged with what has landed. */
export function mergedCopyOf(copy: string): string {
  return copy + MERGED;
}

/** The cursor of the branch that a copy is for. */
export function ownerOf(copy: string): string {
  return copy.replace(MERGED, "").replace(AGAIN, "");
}

export function isSecondTry({ isolation }: Pick<Cursor, "isolation">): boolean {
  return isolation.at(-1)?.includes(AGAIN) ?? false;
}

/** Whether a stage works in this copy, or may yet. A branch that waits to land needs only its snapshots. */
export function isInUse(state: RunState, copy: string): boolean {
  const cursor = state.cursors.get(ownerOf(copy));
  if (!cursor || cursor.phase.type === "queued") return false;
  return (cursor.phase.type === "stage" ? cursor.phase.order : cursor).isolation.includes(copy);
}

export function hasBranchesToBegin({ cursors }: RunState): boolean {
  return [...cursors.values()].some(
    ({ phase }) => phase.type === "forked" && phase.fork.started < branchCount(phase.fork),
  );
}

/** Takes in a branch that has come to its end. One that has work to land is not over until that has landed. */
export function reachEnd(transition: Transition, cursor: Cursor, end: BranchEnd): void {
  const { state, pipeline } = transition;
  const { workspace } = nodeOf(pipeline, placeOf(transition, cursor).fork.order.node).parallel;
  if (workspace !== "queue" || end.status === "cancelled" || isFailure(end.status) || cursor.visits.size === 0) {
    endBranch(transition, cursor, end);
    return;
  }
  cursor.phase = { type: "queued" };
  cursor.end = end;
  // Two parallel nodes may be at work in one workspace, so the queue is the workspace's.
  const target = cursor.isolation.at(-2) ?? MAIN;
  state.queues ??= new Map();
  const queue = state.queues.get(target) ?? [];
  if (!queue.includes(cursor.id)) state.queues.set(target, [...queue, cursor.id]);
}

/** Begins to land the first of each queue, unless it is landing already or making its second try. */
export function serveQueues(transition: Transition): void {
  const { state, pipeline } = transition;
  for (const [target, queue] of state.queues ?? []) {
    const waiting = queue.flatMap((id) => state.cursors.get(id) ?? []).filter((each) => !isSetAside(state, each));
    const [first] = waiting;
    if (first)
      state.queues?.set(
        target,
        waiting.map(({ id }) => id),
      );
    else state.queues?.delete(target);
    if (first?.phase.type !== "queued") continue;
    const { landCommand } = nodeOf(pipeline, placeOf(transition, first).fork.order.node).parallel;
    startLanding(transition, first, landCommand === undefined ? "land" : "check");
  }
}

/** A landing reports `retry` for what a second try can mend: a conflict, or a failure of `land_command`. */
export function finishLanding(transition: Transition, cursor: Cursor, order: StageOrder, outcome: Outcome): void {
  const { status, notes } = outcome;
  if (!isFailure(status)) {
    transition.notices.push({ type: "stage_completed", ...refOf(order), status, notes });
    if (order.landing?.step === "check") startLanding(transition, cursor, "land");
    else endBranch(transition, cursor, cursor.end ?? { status });
    return;
  }
  const reason = reasonOf(outcome);
  const willRetry = getsSecondTry(order, outcome);
  transition.notices.push({ type: "stage_failed", ...refOf(order), status: "fail", reason, willRetry });
  if (!willRetry) {
    endBranch(transition, cursor, { status: "fail", reason: `it did not land: ${reason}` });
    return;
  }
  // It stays first in the queue, so nothing lands until it is back.
  const { parent, fork, index } = placeOf(transition, cursor);
  newBranch(transition, parent, fork, index, cursor.id + AGAIN);
}

export function getsSecondTry({ landing, attempt }: StageOrder, { status }: Outcome): boolean {
  return landing !== undefined && attempt === 1 && status === "retry";
}

function startLanding(transition: Transition, cursor: Cursor, step: Landing["step"]): void {
  const { parent, fork, index } = placeOf(transition, cursor);
  const copy = cursor.isolation.at(-1) ?? cursor.id;
  startAttempt(transition, cursor, {
    arrival: { node: fork.order.node, origin: fork.order.node, outcome: { status: "success" } },
    visit: fork.order.visit,
    attempt: isSecondTry(cursor) ? 2 : 1,
    delayMs: 0,
    given: { status: "success" },
    landing: { step, copy, id: branchName(fork, index) },
    isolation: step === "check" ? [...parent.isolation, mergedCopyOf(copy)] : parent.isolation,
  });
}

/** An item that paused at `max_visits` has given up its place among the branches, and could not get it back from those behind it. */
function isSetAside(state: RunState, { id, item, phase }: Cursor): boolean {
  return item !== undefined && phase.type === "arriving" && state.paused.has(id);
}
