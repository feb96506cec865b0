import { nodeOf } from "../language/graph/edges.js";
import type { PipelineNode } from "../language/graph/pipeline.js";
import { DEFAULT_MAX_FAILURES_IN_A_ROW, DEFAULT_MAX_VISITS } from "../language/graph/pipeline.js";
import { endBranch, failCursor } from "./branches.js";
import { setPosition } from "./context.js";
import { startAttempt } from "./orders.js";
import { failure, isFailure, type Outcome, reasonOf } from "./outcome.js";
import type { Arrival, Pause } from "./protocol.js";
import { type Cursor, increment, moveTo, type Transition } from "./state.js";

const SUCCESS: Outcome = { status: "success" };

/** Decides what happens to a cursor that has come to a node: usually, a visit. */
export function enterNode(transition: Transition, cursor: Cursor, arrival: Arrival): void {
  const node = nodeOf(transition.pipeline, arrival.node);
  const end = cursor.branch && branchEnd(cursor, node, arrival);
  if (end) {
    const lostBranches = (end.status === "partial_success" && arrival.branches !== undefined) || undefined;
    endBranch(transition, cursor, { status: end.status, reason: end.failureReason, lostBranches });
    return;
  }

  const pause = visitRefusal(transition, cursor, node);
  if (pause) {
    transition.state.paused.set(cursor.id, pause);
    return;
  }
  const failed = isFailure(arrival.outcome.status) && !arrival.continued;
  if (node.type === "exit" && !failed && transition.state.unsatisfiedGates.size > 0) {
    turnBack(transition, cursor, node);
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
  const refusal = (reason: string): Pause => ({ cause: "max_visits", node: node.id, reason, used: visits });
  if (visits >= (limit ?? DEFAULT_MAX_VISITS)) {
    return refusal(`${node.id} has had ${visits} visits, and max_visits allows ${limit ?? DEFAULT_MAX_VISITS}`);
  }
  if (failures < (limit ?? DEFAULT_MAX_FAILURES_IN_A_ROW)) return undefined;
  const what = node.type === "exit" ? "been reached with a goal gate unsatisfied" : "failed";
  return refusal(`${node.id} has ${what} ${failures} times in a row, which is as many as max_visits allows`);
}

/** An exit stays shut while a goal gate is unsatisfied. */
function turnBack(transition: Transition, cursor: Cursor, exit: PipelineNode): void {
  const [first] = transition.state.unsatisfiedGates;
  if (!first) return;
  const [gate, outcome] = first;
  const explanation = `the goal gate ${gate} is not satisfied: ${reasonOf(outcome)}`;
  const to = nodeOf(transition.pipeline, gate).retryTargets[0] ?? transition.pipeline.retryTargets[0];
  if (to === undefined) {
    failCursor(transition, cursor, gate, explanation);
    return;
  }
  increment(cursor.failuresInARow, exit.id);
  transition.notices.push({ type: "edge_taken", cursor: cursor.id, from: exit.id, to, rule: "goal_gate", explanation });
  moveTo(transition, cursor, { node: to, from: exit.id, origin: gate, outcome: failure(reasonOf(outcome)) });
}
