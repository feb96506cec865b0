import { nodeOf } from "../language/graph/edges.js";
import type { PipelineEdge } from "../language/graph/pipeline.js";
import { brakesOn, pauseFor, releaseBrakes } from "./brakes.js";
import { handOverGates, innermostItem } from "./goal-gates.js";
import { bindItem, type Item } from "./items.js";
import { joinOutcome, succeeded } from "./join-outcome.js";
import { takeKept } from "./kept.js";
import { issue, refOf } from "./orders.js";
import type { Pause, StageOrder } from "./protocol.js";
import { type BranchEnd, branchCount, branchId, branchName, type Cursor, type Fork, type Transition } from "./state.js";

/** What a parallel node sends out: a branch down each edge, or down its one edge for each item. */
export interface Branches {
  readonly edges: readonly PipelineEdge[];
  readonly items?: readonly Item[];
}

/** Sends out the branches, as many at a time as the node allows. */
export function startFork(transition: Transition, parent: Cursor, order: StageOrder, { edges, items }: Branches): void {
  const list = items && { items, successes: 0, failures: 0, released: [], setAside: [], returning: [] };
  const fork: Fork = { order, edges, list, results: new Map(), started: 0 };
  parent.phase = { type: "forked", fork };
  transition.notices.push({
    type: "parallel_started",
    cursor: parent.id,
    node: order.node,
    branchCount: branchCount(fork),
    ...(items && { fan: order.serial, items: items.map(({ label }) => label) }),
  });
  endKept(transition, parent, fork);
  advance(transition, parent, fork);
}

function endKept(transition: Transition, parent: Cursor, fork: Fork): void {
  const kept = takeKept(transition.state, parent, fork);
  if (kept.size === 0) return;
  for (const [index, { key, end }] of kept) record(transition, fork, index, { ...end, kept: key });
  const positions = Array.from({ length: branchCount(fork) }, (_, index) => index);
  fork.kept = { count: kept.size, others: positions.filter((index) => !kept.has(index)) };
  fork.started = kept.size;
}

/** Counts the next branch as begun, and gives its position. */
function takeNext(fork: Fork): number {
  const started = fork.started++;
  return fork.kept?.others[started - fork.kept.count] ?? started;
}

/** Goes on with a `for_each` at a resume. With `release`, a brake that held it lets go. */
export function resumeItems(transition: Transition, parent: Cursor, fork: Fork, release: boolean): void {
  const { list } = fork;
  if (!list) return;
  if (release) releaseBrakes(transition.state, nodeOf(transition.pipeline, fork.order.node), fork, list);
  list.returning.push(...list.setAside.splice(0));
  advance(transition, parent, fork);
}

/** Ends a cursor as failed: a branch tells its parallel node, and the main cursor ends the run. */
export function failCursor(transition: Transition, cursor: Cursor, node: string, reason: string): void {
  if (cursor.branch) endBranch(transition, cursor, { status: "fail", reason });
  else transition.state.ending = { status: "fail", node, reason };
}

export function endBranch(transition: Transition, cursor: Cursor, end: BranchEnd): void {
  const { parent, fork, index } = placeOf(transition, cursor);
  const { joinPolicy } = nodeOf(transition.pipeline, fork.order.node).parallel;
  const score = Number(cursor.context.get("score"));
  transition.state.cursors.delete(cursor.id);
  record(transition, fork, index, Number.isFinite(score) ? { ...end, score } : end);
  if (fork.list && succeeded(end)) fork.list.successes++;
  else if (fork.list && end.status !== "skipped") fork.list.failures++;

  if (joinPolicy !== "first_success") handOverGates(transition.state, cursor);
  else if (succeeded(end)) cancelBranches(transition, fork);
  advance(transition, parent, fork);
}

/** An item that has used up its visits waits for a resume without holding up those after it. */
export function setItemAside(transition: Transition, cursor: Cursor, pause: Pause): void {
  const { parent, fork } = placeOf(transition, cursor);
  if (!fork.list) return;
  transition.notices.push({ type: "item_paused", cursor: cursor.id, pause });
  fork.list.setAside.push(cursor.id);
  fork.list.failures++;
  advance(transition, parent, fork);
}

export function placeOf({ state }: Transition, { id, branch }: Cursor): { parent: Cursor; fork: Fork; index: number } {
  const parent = branch && state.cursors.get(branch.parent);
  if (!branch || parent?.phase.type !== "forked") throw new Error(`${id} is not a running branch.`);
  return { parent, fork: parent.phase.fork, index: branch.index };
}

/** Fills a fork's free places with branches. With none under way, it gathers them or else waits for a person. */
function advance(transition: Transition, parent: Cursor, fork: Fork): void {
  const { state, pipeline } = transition;
  const node = nodeOf(pipeline, fork.order.node);
  const { list, results } = fork;
  if (results.size === branchCount(fork)) {
    gather(transition, parent, fork);
    return;
  }
  const underWay = (): number =>
    fork.started - results.size - (list ? list.setAside.length + list.returning.length : 0);
  while (underWay() < node.parallel.maxParallel) {
    const returning = state.cursors.get(list?.returning.shift() ?? "");
    if (returning) transition.arriving.push(returning);
    else if (fork.started === branchCount(fork) || brakesOn(state, node, fork).length > 0) break;
    else newBranch(transition, parent, fork, takeNext(fork));
  }
  const [brake] = underWay() === 0 ? brakesOn(state, node, fork) : [];
  if (brake && list) state.paused.set(parent.id, pauseFor(brake, node, fork, list));
}

/** Makes the cursor of one branch, and sets it moving. With `again`, it begins afresh in the copy of that name. */
export function newBranch(transition: Transition, parent: Cursor, fork: Fork, index: number, again?: string): void {
  const { id: node, parallel } = nodeOf(transition.pipeline, fork.order.node);
  const id = branchId(fork.order.serial, index);
  const item = fork.list?.items[index];
  const edge = fork.edges[item ? 0 : index];
  if (!edge) throw new Error(`${node} has no branch ${index + 1}.`);
  const context = new Map(parent.context);
  if (item) bindItem(context, parallel.as, item.value);
  const outer = item && innermostItem(transition.state, parent);
  const branch: Cursor = {
    id,
    branch: { parent: parent.id, index },
    ...(item && { item: { label: outer ? `${outer.label} / ${item.label}` : item.label, gates: new Map() } }),
    forks: [...parent.forks, node],
    joins: parallel.join === undefined ? parent.joins : [...parent.joins, parallel.join],
    isolation: parallel.workspace === "shared" ? parent.isolation : [...parent.isolation, again ?? id],
    visits: new Map(),
    failuresInARow: new Map(),
    context,
    restarts: parent.restarts,
    phase: {
      type: "arriving",
      arrival: { node: edge.to, from: node, edge: edge.index, origin: node, outcome: { status: "success" } },
    },
  };
  transition.state.cursors.set(id, branch);
  transition.arriving.push(branch);
  if (again !== undefined) return;
  transition.notices.push({
    type: "branch_started",
    cursor: id,
    parent: parent.id,
    id: edge.to,
    edge: edge.index,
    ...(item && { item: item.label }),
  });
}

function gather(transition: Transition, parent: Cursor, fork: Fork): void {
  const { id: node, parallel } = nodeOf(transition.pipeline, fork.order.node);
  const branches = [...fork.results].sort(([a], [b]) => a - b).map(([, result]) => result);
  const { list } = fork;
  const withItems = list ? branches.map((result, index) => ({ item: list.items[index]?.value, ...result })) : branches;
  transition.notices.push({ type: "parallel_completed", cursor: parent.id, node, branches });
  issue(transition, parent, { ...fork.order, gather: withItems, given: joinOutcome(parallel, branches) });
}

function cancelBranches(transition: Transition, fork: Fork): void {
  for (let index = 0; index < branchCount(fork); index++) {
    if (fork.results.has(index)) continue;
    const branch = transition.state.cursors.get(branchId(fork.order.serial, index));
    if (branch) cancel(transition, branch);
    record(transition, fork, index, { status: "cancelled" });
  }
}

function cancel(transition: Transition, { id, phase }: Cursor): void {
  transition.state.cursors.delete(id);
  transition.state.paused.delete(id);
  if (phase.type === "arriving" || phase.type === "queued") return;
  if (phase.type === "forked") cancelBranches(transition, phase.fork);
  const order = phase.type === "forked" ? phase.fork.order : phase.order;
  if (transition.state.running.delete(order.serial))
    transition.commands.push({ type: "cancel_stage", serial: order.serial });
  transition.notices.push({ type: "stage_cancelled", ...refOf(order) });
}

function record(transition: Transition, fork: Fork, index: number, end: BranchEnd): void {
  const result = { cursor: branchId(fork.order.serial, index), id: branchName(fork, index), ...end };
  fork.results.set(index, result);
  transition.notices.push({ type: "branch_completed", ...result });
}
