import { inFlowOrder } from "./flow-order.js";
import { forwardEdges } from "./forward-edges.js";
import { MinHeap } from "./min-heap.js";
import type { PipelineNode } from "./pipeline.js";

/** How many more nodes are tried, once the branches have met, in case they also meet at a fan-in. */
const FAN_IN_LOOKAHEAD = 200;

/** How often searches may pass a node with nothing left to meet. Many fans may lead into one long stretch. */
const MOST_LONE_PASSES = 8;

/** A node, with the edges that something other than a failure takes. */
interface Vertex {
  readonly node: PipelineNode;
  next: Vertex[];
  /** Its place in flow order. */
  order: number;
  /** Whether it is the join of a parallel node. */
  isJoin: boolean;
  lonePasses: number;
}

/** The join of each parallel node that has one: the nearest node that all of its branches reach. */
export function findJoins(nodes: ReadonlyMap<string, PipelineNode>, start: string): Map<PipelineNode, string> {
  const joins = new Map<PipelineNode, string>();
  if (![...nodes.values()].some(({ type }) => type === "parallel")) return joins;
  const vertices = toVertices(nodes, start);
  // Inner nodes come first, and then count as one step to their join, so that no region is searched twice.
  for (const fan of vertices.filter(({ node }) => node.type === "parallel").reverse()) {
    const join = findJoin(fan, vertices);
    fan.next = join ? [join] : [];
    if (!join) continue;
    join.isJoin = true;
    joins.set(fan.node, join.node.id);
  }
  return joins;
}

/** Follows all branches at once, in flow order, carrying to each node the set of branches that reach it as bits. */
function findJoin(fan: Vertex, vertices: readonly Vertex[]): Vertex | undefined {
  const everyBranch = (1n << BigInt(fan.next.length)) - 1n;
  const reachedBy = new Map<Vertex, bigint>();
  const queued = new Set<Vertex>();
  const queue = new MinHeap();

  function reach(vertex: Vertex, branches: bigint): void {
    const before = reachedBy.get(vertex) ?? 0n;
    const after = before | branches;
    if (vertex === fan || after === before) return;
    reachedBy.set(vertex, after);
    // What comes before the fan is reached only by looping back, so it is tried last.
    if (!queued.has(vertex)) queue.push(vertex.order + (vertex.order < fan.order ? vertices.length : 0));
    queued.add(vertex);
  }

  for (const [index, first] of fan.next.entries()) reach(first, 1n << BigInt(index));
  let meeting: Vertex | undefined;
  // The branch of a `for_each` has no other end, however long it is.
  let lookahead = fan.node.parallel.forEach === undefined ? FAN_IN_LOOKAHEAD : Infinity;
  for (let key = queue.pop(); key !== undefined && lookahead > 0; key = queue.pop()) {
    const vertex = vertices[key % vertices.length] ?? fan;
    const branches = reachedBy.get(vertex) ?? 0n;
    const allMeet = branches === everyBranch;
    queued.delete(vertex);
    if (allMeet && isFanIn(vertex) && !(vertex.isJoin && fan.next.length === 1)) return vertex;
    if (allMeet && (!meeting || meeting.node.type === "exit")) meeting = vertex;
    if (!allMeet && queued.size === 0 && ++vertex.lonePasses > MOST_LONE_PASSES) break;
    // A lone branch meets itself at once, so it is followed further.
    if (!allMeet || fan.next.length === 1) for (const next of vertex.next) reach(next, branches);
    if (meeting) lookahead--;
  }
  if (meeting && meeting.node.type !== "exit") return meeting;
  // Some branch runs into an exit or a dead end, and will fail. The others still have their join.
  const free = [...reachedBy].filter(([vertex]) => !vertex.isJoin && vertex.node.type !== "exit");
  return free.find(([vertex]) => isFanIn(vertex))?.[0] ?? whereMostMeet(free) ?? meeting;
}

function whereMostMeet(reached: readonly (readonly [Vertex, bigint])[]): Vertex | undefined {
  return reached
    .map(([vertex, branches]) => ({ vertex, count: branches.toString(2).replaceAll("0", "").length }))
    .filter(({ count }) => count > 1)
    .sort((a, b) => b.count - a.count || a.vertex.order - b.vertex.order)[0]?.vertex;
}

function isFanIn({ node }: Vertex): boolean {
  return node.type === "parallel.fan_in";
}

function toVertices(nodes: ReadonlyMap<string, PipelineNode>, start: string): Vertex[] {
  const byId = new Map<string, Vertex>();
  for (const [id, node] of nodes) byId.set(id, { node, next: [], order: 0, isJoin: false, lonePasses: 0 });
  for (const vertex of byId.values()) {
    const plainFirst = forwardEdges(vertex.node).sort((a, b) => (a.condition ? 1 : 0) - (b.condition ? 1 : 0));
    vertex.next = plainFirst.flatMap(({ to }) => byId.get(to) ?? []);
  }

  const roots = [start, ...byId.keys()].flatMap((id) => byId.get(id) ?? []);
  const vertices = inFlowOrder(roots, ({ next }) => next);
  for (const [order, vertex] of vertices.entries()) vertex.order = order;
  return vertices;
}
