import { nodeOf } from "../language/graph/edges.js";
import type { PipelineNode } from "../language/graph/pipeline.js";
import { DEFAULT_MAX_FAILURES_IN_A_ROW, DEFAULT_MAX_VISITS } from "../language/graph/pipeline.js";
import { failCursor, setItemAside } from "./branches.js";
import { setPosition } from "./context.js";
import { innermostItem, unsatisfiedGate } from "./goal-gates.js";
import { startAttempt } from "./orders.js";
import { failure, isFailure, type Outcome, reasonOf } from "./outcome.js";
import type { Arrival, Pause } from "./protocol.js";
import { reachEnd } from "./queue.js";
import { type Cursor, increment, moveTo, type Transition } from "./state.js";

const SUCCESS: Outcome = { status: "success" };

/** Decides what happens to a cursor that has come to a node: usually, a visit. */
export function enterNode(transition: Transition, cursor: Cursor, arrival: Arrival): void {
  const node = nodeOf(transition.pipeline, arrival.node);
  const end = cursor.branch && branchEnd(cursor, node, arrival);
  const failed = isFailure(end?.status ?? arrival.outcome.status) && (end !== undefined || !arrival.continued);
  const isLeaving = end ? cursor.item !== undefined : node.type === "exit";
  const gate = isLeaving && !failed ? unsatisfiedGate(transition.state, cursor) : undefined;
  if (end && !gate) {
    const lostBranches = (end.status === "partial_success" && arrival.branches !== undefined) || undefined;
    reachEnd(transition, cursor, { status: end.status, reason: end.failureReason, lostBranches });
    return;
  }

  const pause = visitRefusal(transition, cursor, node);
  if (pause) {
    transition.state.paused.set(cursor.id, pause);
    if (cursor.item) setItemAside(transition, cursor, pause);
    return;
  }
  if (gate) {
    turnBack(transition, cursor, node, gate);
    return;
  }

  const visit = increment(cursor.visits, node.id);
  setPosition(cursor.context, node.id, visit);
  const given = node.type === "exit" && failed ? failure(failureOf(arrival)) : givenOutcome(node, arrival);
  startAttempt(transition, cursor, { arrival, visit, attempt: 1, delayMs: 0, given });
}

function givenOutcome(node: PipelineNode, arrival: Arrival): Outcome | undefined {
  if (node.type === "conditional" || node.type === "parallel.fan_in") return arrival.outcome;
  return node.type === "start" || node.type === "exit" || node.type === "parallel" ? SUCCESS : undefined;
}

function failureOf({ origin, outcome }: Arrival): string {
  return `${origin} failed: ${reasonOf(outcome)}`;
}

/** How a branch ends, if it ends at this node. */
function branchEnd(cursor: Cursor, node: PipelineNode, arrival: Arrival): Outcome | undefined {
  const atJoin = cursor.joins.includes(node.id);
  // A branch that entered its own parallel node again would fork for ever, each time with fresh counters.
  if (!atJoin && node.type !== "exit" && !cursor.forks.includes(node.id)) return undefined;
  if (isFailure(arrival.outcome.status)) return failure(failureOf(arrival));
  return atJoin ? arrival.outcome : failure(`the branch went from ${arrival.from} to ${node.id} instead of its join`);
}

/** A limit that somebody set replaces both defaults. */
function visitRefusal({ state, pipeline }: Transition, cursor: Cursor, node: PipelineNode): Pause | undefined {
  const limit = state.maxVisits ?? node.maxVisits ?? pipeline.bounds.maxVisits;
  const visits = cursor.visits.get(node.id) ?? 0;
  const failures = cursor.failuresInARow.get(node.id) ?? 0;
  const refusal = (why: string): Pause => {
    const item = innermostItem(state, cursor);
    return { cause: "max_visits", node: node.id, reason: item ? `For ${item.label}, ${why}` : why, used: visits };
  };
  if (visits >= (limit ?? DEFAULT_MAX_VISITS)) {
    return refusal(`${node.id} has had ${visits} visits, and max_visits allows ${limit ?? DEFAULT_MAX_VISITS}`);
  }
  if (failures < (limit ?? DEFAULT_MAX_FAILURES_IN_A_ROW)) return undefined;
  const what =
    node.type === "exit" || cursor.joins.includes(node.id) ? "been reached with a goal gate unsatisfied" : "failed";
  return refusal(`${node.id} has ${what} ${failures} times in a row, which is as many as max_visits allows`);
}

/** An exit stays shut while a goal gate is unsatisfied, and so does an item's join while one of its own is. */
function turnBack(
  transition: Transition,
  cursor: Cursor,
  exit: PipelineNode,
  [gate, outcome]: [string, Outcome],
): void {
  const { pipeline, state } = transition;
  const explanation = `the goal gate ${gate} is not satisfied: ${reasonOf(outcome)}`;
  // The target of an item's gate is for that item, and the graph's is for the run.
  const own = cursor.item || !state.gatesOfItems?.has(gate) ? nodeOf(pipeline, gate).retryTargets[0] : undefined;
  const to = own ?? (cursor.item ? undefined : pipeline.retryTargets[0]);
  if (to === undefined) {
    failCursor(transition, cursor, gate, explanation);
    return;
  }
  increment(cursor.failuresInARow, exit.id);
  transition.notices.push({ type: "edge_taken", cursor: cursor.id, from: exit.id, to, rule: "goal_gate", explanation });
  moveTo(transition, cursor, { node: to, from: exit.id, origin: gate, outcome: failure(reasonOf(outcome)) });
}
