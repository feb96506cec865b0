import { nodeOf } from "../../language/graph/edges.js";
import { inFlowOrder } from "../../language/graph/flow-order.js";
import type { PipelineNode } from "../../language/graph/pipeline.js";
import type { FlowGraph, FlowNode } from "./flow-graph.js";

type Cost = (node: PipelineNode) => number;

/** An upper bound on what a run's visits can add up to before a limit pauses it. It is exact where nothing loops, no list is shorter than `max_items` and every branch of a queue needs its second try. */
export function mostCost(flow: FlowGraph, costOf: Cost, lane = ""): number {
  const stops = [...(flow.lanes.get(lane)?.values() ?? [])];
  const sources = new Map(stops.map((stop): [FlowNode, FlowNode[]] => [stop, []]));
  for (const stop of stops) for (const next of stop.next.keys()) sources.get(next)?.push(stop);
  const sourcesOf = (stop: FlowNode): FlowNode[] => sources.get(stop) ?? [];

  function costOfVisit({ node: id, mostVisits }: FlowNode): number {
    // A branch's join is a stop in its lane, but is not visited there.
    if (mostVisits === 0) return 0;
    const node = nodeOf(flow.pipeline, id);
    if (node.type !== "parallel") return costOf(node);
    const { forEach, maxItems, workspace } = node.parallel;
    const costOfBranch = (name: string): number => mostCost(flow, costOf, `${lane}/${name}`);
    const costs = node.edges.map(({ index }) =>
      forEach === undefined
        ? costOfBranch(`${index}`)
        : maxItems * Math.max(costOfBranch(`${index}#1`), costOfBranch(`${index}#2`)),
    );
    const tries = workspace === "queue" ? 2 : 1;
    return costs.reduce((sum, cost) => sum + tries * cost, costOf(node));
  }

  const costUpTo = new Map<FlowNode, number>();
  let most = 0;
  for (const group of loopingGroups(stops, sourcesOf)) {
    let cost = [...group].flatMap(sourcesOf).reduce((before, source) => Math.max(before, costUpTo.get(source) ?? 0), 0);
    const isEntry = (stop: FlowNode): boolean =>
      stop === stops[0] || sourcesOf(stop).some((source) => !group.has(source));
    for (const [stop, visits] of mostVisits(flow, group, sourcesOf, isEntry)) cost += visits * costOfVisit(stop);
    for (const stop of group) costUpTo.set(stop, cost);
    most = Math.max(most, cost);
  }
  return most;
}

/** A stop has no more visits than its limit allows, nor than the stops before it have together. */
function mostVisits(
  flow: FlowGraph,
  group: ReadonlySet<FlowNode>,
  sourcesOf: (stop: FlowNode) => FlowNode[],
  isEntry: (stop: FlowNode) => boolean,
): Map<FlowNode, number> {
  const visits = new Map([...group].map((stop) => [stop, flow.boundOf(stop, (_, to) => group.has(to)).visits]));
  const unsettled = new Set(group);
  for (const stop of unsettled) {
    unsettled.delete(stop);
    const arrivals = sourcesOf(stop).reduce((sum, source) => sum + (visits.get(source) ?? 0), Number(isEntry(stop)));
    if (arrivals >= (visits.get(stop) ?? 0)) continue;
    visits.set(stop, arrivals);
    for (const next of stop.next.keys()) if (group.has(next)) unsettled.add(next);
  }
  return visits;
}

/** The strongly connected components, each after all that lead to it. */
function* loopingGroups(
  stops: readonly FlowNode[],
  sourcesOf: (stop: FlowNode) => FlowNode[],
): Generator<Set<FlowNode>> {
  const placed = new Set<FlowNode>();
  for (const root of inFlowOrder(stops, ({ next }) => [...next.keys()])) {
    if (placed.has(root)) continue;
    const group = new Set([root]);
    for (const stop of group) {
      placed.add(stop);
      for (const source of sourcesOf(stop)) if (!placed.has(source)) group.add(source);
    }
    yield group;
  }
}
