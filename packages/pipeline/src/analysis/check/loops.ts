import { inFlowOrder } from "../../language/graph/flow-order.js";
import { type FlowGraph, type FlowNode, type LoopBound, tightest } from "./flow-graph.js";

/** A way round that runs can take. */
export interface Loop {
  /** In order. The last leads back to the first. */
  readonly nodes: readonly string[];
  readonly bound: LoopBound;
}

/** For each hop that goes back, the shortest loop that it closes. */
export function findLoops(flow: FlowGraph): Loop[] {
  const loops = new Map<string, Loop>();
  for (const stops of flow.lanes.values()) {
    const ordered = inFlowOrder(stops.values(), ({ next }) => [...next.keys()].reverse());
    const places = new Map(ordered.map((stop, place) => [stop, place]));
    for (const [place, from] of ordered.entries()) {
      for (const to of from.next.keys()) {
        const cycle = (places.get(to) ?? 0) <= place ? shortestPath(to, from) : [];
        const nodes = cycle.map(({ node }) => node);
        const identity = nodes.toSorted().join("\n");
        if (cycle.length === 0 || loops.has(identity)) continue;
        const following = new Map(cycle.map((stop, index) => [stop, cycle[(index + 1) % cycle.length]]));
        const bounds = cycle.map((stop) => flow.boundOf(stop, (a, b) => following.get(a) === b));
        loops.set(identity, { nodes, bound: tightest(bounds) });
      }
    }
  }
  return [...loops.values()];
}

function shortestPath(from: FlowNode, to: FlowNode): FlowNode[] {
  const cameFrom = new Map<FlowNode, FlowNode | undefined>([[from, undefined]]);
  for (const stop of cameFrom.keys()) {
    if (cameFrom.has(to)) break;
    for (const next of stop.next.keys()) if (!cameFrom.has(next)) cameFrom.set(next, stop);
  }
  const path: FlowNode[] = [];
  for (let stop = cameFrom.has(to) ? to : undefined; stop; stop = cameFrom.get(stop)) path.push(stop);
  return path.reverse();
}
