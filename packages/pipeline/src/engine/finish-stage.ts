import { isDiamond, nodeOf } from "../language/graph/edges.js";
import { forwardEdges } from "../language/graph/forward-edges.js";
import { type Branches, failCursor, startFork } from "./branches.js";
import { chooseRoute, forFailureOnly, holding, type Route, type RouteInput } from "./choose-route.js";
import { applyUpdates, restartedContext } from "./context.js";
import { explainDeadEnd, explainRoute } from "./explain-route.js";
import { recordGate } from "./goal-gates.js";
import { bindItem, labelled, readList } from "./items.js";
import { refOf } from "./orders.js";
import { failure, isFailure, isSuccess, type Outcome, reasonOf } from "./outcome.js";
import type { StageOrder } from "./protocol.js";
import { afterLastAttempt, retryStage, wantsRetry } from "./retry-stage.js";
import { isPlain } from "./routes.js";
import { type Cursor, increment, moveTo, type Transition } from "./state.js";

/** Takes in an attempt's outcome, and then tries again, forks, moves on or ends. */
export function finishStage(
  transition: Transition,
  cursor: Cursor,
  order: StageOrder,
  reported: Outcome,
  random: number,
): void {
  const { pipeline } = transition;
  const { contextUpdates, ...outcome } = reported;
  const node = nodeOf(pipeline, order.node);
  const origin = isDiamond(node) ? nodeOf(pipeline, order.arrival.origin) : node;
  const { context, visits } = cursor;
  applyUpdates(context, contextUpdates);
  let input: RouteInput = { pipeline, node, origin, outcome, context, visits, inBranch: !!cursor.branch };

  if (!order.given && wantsRetry(input)) {
    if (order.attempt <= node.maxRetries) {
      retryStage(transition, cursor, order, input, random);
      return;
    }
    input = { ...input, outcome: afterLastAttempt(input) };
  }
  if (node.type === "parallel" && !order.gather && !isFailure(outcome.status)) {
    const { forEach } = node.parallel;
    const branches = forEach === undefined ? branchesByEdge(input) : branchesByItem(input, forEach);
    if ("edges" in branches) {
      startFork(transition, cursor, order, branches);
      return;
    }
    input = { ...input, outcome: failure(branches.problem) };
  }

  recordVisit(transition, cursor, order, input);
  if (node.type === "exit") {
    leave(transition, cursor, order, input.outcome);
    return;
  }
  const route = node.type === "parallel" ? joinRoute(input, order) : chooseRoute(input);
  if (route) follow(transition, cursor, order, input, route);
  else failCursor(transition, cursor, origin.id, explainDeadEnd(input));
}

/** An edge straight to the join does no work, so it is no branch beside ones that do. */
function branchesByEdge(input: RouteInput): Branches | { problem: string } {
  const { edges, parallel } = input.node;
  const held = new Set(holding(input, "success"));
  const open = edges.filter((edge) => isPlain(edge) || held.has(edge));
  const working = open.filter(({ to }) => to !== parallel.join);
  if (open.length === 0) return { problem: "none of its branches' conditions holds" };
  return { edges: working.length > 0 ? working : open };
}

/** A condition on the one edge chooses among the items. */
function branchesByItem(input: RouteInput, key: string): Branches | { problem: string } {
  const [edge, ...others] = forwardEdges(input.node);
  if (!edge || others.length > 0) return { problem: "a node with for_each must have exactly one edge for its items" };
  const given = input.outcome.list;
  const list = readList(given === undefined ? input.context : new Map([[key, given]]), key);
  if ("problem" in list) return list;
  const context = new Map(input.context);
  const isChosen = (value: unknown): boolean => {
    bindItem(context, input.node.parallel.as, value);
    return holding({ ...input, context }, "success").includes(edge);
  };
  return { edges: [edge], items: labelled(isPlain(edge) ? list.values : list.values.filter(isChosen)) };
}

/** A fan-in takes on any outcome. Another join is an ordinary stage, which a failure does not walk into. */
function joinRoute(input: RouteInput, { gather }: StageOrder): Route | undefined {
  const { pipeline, node, outcome } = input;
  const join = gather && node.parallel.join;
  const takesOutcome = join !== undefined && nodeOf(pipeline, join).type === "parallel.fan_in";
  if (join !== undefined && (takesOutcome || !isFailure(outcome.status))) return { rule: "join", to: join };
  const [edge] = forFailureOnly(input);
  if (edge) return { rule: "condition", to: edge.to, edge };
  const [retryTarget] = node.retryTargets;
  if (retryTarget !== undefined) return { rule: "retry_target", to: retryTarget };
  return join !== undefined && node.continueOnFailure ? { rule: "continue", to: join } : undefined;
}

function recordVisit(transition: Transition, cursor: Cursor, order: StageOrder, { node, outcome }: RouteInput): void {
  const { status } = outcome;
  const failed = isFailure(status);
  const passedOn = !order.gather && order.given?.status === status;
  cursor.context.set("outcome", status);
  cursor.context.set("preferred_label", outcome.preferredLabel ?? "");
  if (!failed) cursor.context.delete(`internal.retry_count.${node.id}`);

  if (failed && !passedOn) increment(cursor.failuresInARow, node.id);
  else cursor.failuresInARow.delete(node.id);

  if (node.goalGate) recordGate(transition.state, cursor, node.id, isSuccess(status) ? undefined : outcome);

  transition.notices.push(
    failed
      ? { type: "stage_failed", ...refOf(order), status, reason: reasonOf(outcome), willRetry: false, passedOn }
      : {
          type: "stage_completed",
          ...refOf(order),
          status,
          notes: outcome.failureReason ?? outcome.notes,
          ...(passedOn && status === "partial_success" && { passedOn }),
        },
  );
}

function leave(transition: Transition, cursor: Cursor, order: StageOrder, outcome: Outcome): void {
  if (isFailure(outcome.status)) failCursor(transition, cursor, order.arrival.origin, reasonOf(outcome));
  else transition.state.ending = { status: "success" };
}

function follow(transition: Transition, cursor: Cursor, order: StageOrder, input: RouteInput, route: Route): void {
  const { node, origin, outcome } = input;
  const { rule, to } = route;
  const edge = route.edge?.index;
  const explanation = explainRoute(input, route);
  transition.notices.push({ type: "edge_taken", cursor: cursor.id, from: node.id, to, edge, rule, explanation });
  if (route.edge?.loopRestart) {
    cursor.context = restartedContext(transition.pipeline, cursor.context, ++cursor.restarts);
    transition.notices.push({ type: "loop_restarted", cursor: cursor.id, restarts: cursor.restarts });
  }
  const passesOn = isDiamond(node) || node.type === "parallel.fan_in";
  moveTo(transition, cursor, {
    node: to,
    from: node.id,
    edge,
    origin: origin.id,
    outcome: rule === "failed_branch" ? { ...outcome, status: "fail" } : withoutChoice(outcome),
    continued: rule === "continue",
    branches: order.gather ?? (passesOn ? order.arrival.branches : undefined),
  });
}

function withoutChoice(outcome: Outcome): Outcome {
  return outcome.choice ? { ...outcome, choice: undefined } : outcome;
}
