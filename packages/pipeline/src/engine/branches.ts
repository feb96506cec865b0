import { nodeOf } from "../language/graph/edges.js";
import type { ParallelSettings, PipelineEdge } from "../language/graph/pipeline.js";
import { issue, refOf } from "./orders.js";
import { failure, isFailure, isSuccess, type Outcome } from "./outcome.js";
import type { BranchResult, StageOrder } from "./protocol.js";
import type { Cursor, Fork, Transition } from "./state.js";

/** Sends a branch down each edge, as many at a time as the node allows. */
export function startFork(
  transition: Transition,
  parent: Cursor,
  order: StageOrder,
  edges: readonly PipelineEdge[],
): void {
  const fork: Fork = { order, edges, results: new Map(), started: 0 };
  parent.phase = { type: "forked", fork };
  transition.notices.push({ type: "parallel_started", cursor: parent.id, node: order.node, branchCount: edges.length });
  startBranches(transition, parent, fork);
}

/** Ends a cursor as failed: a branch tells its parallel node, and the main cursor ends the run. */
export function failCursor(transition: Transition, cursor: Cursor, node: string, reason: string): void {
  if (cursor.branch) endBranch(transition, cursor, { status: "fail", reason });
  else transition.state.ending = { status: "fail", node, reason };
}

export function endBranch(transition: Transition, cursor: Cursor, end: Omit<BranchResult, "cursor" | "id">): void {
  const parent = cursor.branch && transition.state.cursors.get(cursor.branch.parent);
  if (!cursor.branch || parent?.phase.type !== "forked") throw new Error(`${cursor.id} is not a running branch.`);
  const { fork } = parent.phase;
  const score = Number(cursor.context.get("score"));
  transition.state.cursors.delete(cursor.id);
  record(transition, fork, cursor.branch.index, Number.isFinite(score) ? { ...end, score } : end);

  const { joinPolicy } = nodeOf(transition.pipeline, fork.order.node).parallel;
  if (joinPolicy === "first_success" && succeeded(end)) cancelBranches(transition, fork);
  if (fork.results.size < fork.edges.length) {
    startBranches(transition, parent, fork);
    return;
  }

  const gather = fork.edges.flatMap((_, index) => fork.results.get(index) ?? []);
  transition.notices.push({ type: "parallel_completed", cursor: parent.id, node: fork.order.node, branches: gather });
  issue(transition, parent, { ...fork.order, gather, given: joinOutcome(joinPolicy, gather) });
}

export function succeeded({ status }: Pick<BranchResult, "status">): boolean {
  return status !== "cancelled" && isSuccess(status);
}

function joinOutcome(policy: ParallelSettings["joinPolicy"], branches: readonly BranchResult[]): Outcome {
  const failed = branches.filter(({ status }) => status !== "cancelled" && isFailure(status));
  const flawed = branches.filter((branch) => branch.lostBranches || failed.includes(branch));
  if (policy === "first_success" ? branches.some(succeeded) : flawed.length === 0) return { status: "success" };
  const reasons = flawed.map(({ id, reason }) => `\n- ${id}: ${reason}`).join("");
  const reason =
    flawed.length > 0 ? `${flawed.length} of ${branches.length} branches failed${reasons}` : "no branch succeeded";
  const partial = policy === "wait_all" && failed.length < branches.length;
  return partial ? { status: "partial_success", failureReason: reason } : failure(reason);
}

function branchId({ order }: Fork, index: number): string {
  return `branch-${order.serial}-${index + 1}`;
}

function startBranches(transition: Transition, parent: Cursor, fork: Fork): void {
  const { id: node, parallel } = nodeOf(transition.pipeline, fork.order.node);
  for (const edge of fork.edges.slice(fork.started, fork.results.size + parallel.maxParallel)) {
    const index = fork.started++;
    const id = branchId(fork, index);
    const branch: Cursor = {
      id,
      branch: { parent: parent.id, index },
      forks: [...parent.forks, node],
      joins: parallel.join === undefined ? parent.joins : [...parent.joins, parallel.join],
      isolation: parallel.workspace === "shared" ? parent.isolation : [...parent.isolation, id],
      visits: new Map(),
      failuresInARow: new Map(),
      context: new Map(parent.context),
      restarts: parent.restarts,
      phase: {
        type: "arriving",
        arrival: { node: edge.to, from: node, edge: edge.index, origin: node, outcome: { status: "success" } },
      },
    };
    transition.state.cursors.set(id, branch);
    transition.notices.push({ type: "branch_started", cursor: id, parent: parent.id, id: edge.to, edge: edge.index });
    transition.arriving.push(branch);
  }
}

function cancelBranches(transition: Transition, fork: Fork): void {
  for (const index of fork.edges.keys()) {
    if (fork.results.has(index)) continue;
    const branch = transition.state.cursors.get(branchId(fork, index));
    if (branch) cancel(transition, branch);
    record(transition, fork, index, { status: "cancelled" });
  }
}

function cancel(transition: Transition, { id, phase }: Cursor): void {
  transition.state.cursors.delete(id);
  transition.state.paused.delete(id);
  if (phase.type === "arriving") return;
  if (phase.type === "forked") cancelBranches(transition, phase.fork);
  const order = phase.type === "forked" ? phase.fork.order : phase.order;
  if (transition.state.running.delete(order.serial))
    transition.commands.push({ type: "cancel_stage", serial: order.serial });
  transition.notices.push({ type: "stage_cancelled", ...refOf(order) });
}

function record(transition: Transition, fork: Fork, index: number, end: Omit<BranchResult, "cursor" | "id">): void {
  const result = { cursor: branchId(fork, index), id: fork.edges[index]?.to ?? "", ...end };
  fork.results.set(index, result);
  transition.notices.push({ type: "branch_completed", ...result });
}
