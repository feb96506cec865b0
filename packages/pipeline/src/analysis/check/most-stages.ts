import { nodeOf } from "../../engine/routes.js";
import { inFlowOrder } from "../../language/graph/flow-order.js";
import type { PipelineNode } from "../../language/graph/pipeline.js";
import type { Stop, Traffic } from "./traffic.js";

type Cost = (node: PipelineNode) => number;

/** An upper bound on what a run's visits can add up to before a limit pauses it. It is exact where nothing loops. */
export function mostCost(traffic: Traffic, costOf: Cost, lane = ""): number {
  const stops = [...(traffic.lanes.get(lane)?.values() ?? [])];
  const sources = new Map(stops.map((stop): [Stop, Stop[]] => [stop, []]));
  for (const stop of stops) for (const next of stop.next.keys()) sources.get(next)?.push(stop);
  const sourcesOf = (stop: Stop): Stop[] => sources.get(stop) ?? [];

  function costOfVisit({ node: id, mostVisits }: Stop): number {
    // A branch's join is a stop in its lane, but is not visited there.
    if (mostVisits === 0) return 0;
    const node = nodeOf(traffic.pipeline, id);
    const branches = node.type === "parallel" ? node.edges : [];
    return branches.reduce((sum, { index }) => sum + mostCost(traffic, costOf, `${lane}/${index}`), costOf(node));
  }

  const costUpTo = new Map<Stop, number>();
  let most = 0;
  for (const group of loopingGroups(stops, sourcesOf)) {
    let cost = [...group].flatMap(sourcesOf).reduce((before, source) => Math.max(before, costUpTo.get(source) ?? 0), 0);
    const isEntry = (stop: Stop): boolean => stop === stops[0] || sourcesOf(stop).some((source) => !group.has(source));
    for (const [stop, visits] of mostVisits(traffic, group, sourcesOf, isEntry)) cost += visits * costOfVisit(stop);
    for (const stop of group) costUpTo.set(stop, cost);
    most = Math.max(most, cost);
  }
  return most;
}

/** A stop has no more visits than its limit allows, nor than the stops before it have together. */
function mostVisits(
  traffic: Traffic,
  group: ReadonlySet<Stop>,
  sourcesOf: (stop: Stop) => Stop[],
  isEntry: (stop: Stop) => boolean,
): Map<Stop, number> {
  const visits = new Map([...group].map((stop) => [stop, traffic.boundOf(stop, (_, to) => group.has(to)).visits]));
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
function* loopingGroups(stops: readonly Stop[], sourcesOf: (stop: Stop) => Stop[]): Generator<Set<Stop>> {
  const placed = new Set<Stop>();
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
