import { inFlowOrder } from "../graph/flow-order.js";
import type { Pipeline } from "../graph/pipeline.js";
import type { DrawingAttributes } from "./graphviz-text.js";

/**
 * Graph attributes that keep layout to seconds. Graphviz works on every row that an edge crosses, so 200 stages that
 * all loop back to the first would take minutes. Such a graph gets straight edges, and a worse one no rows at all.
 */
export function layoutEffort(pipeline: Pipeline): DrawingAttributes {
  const crossed = rowsCrossed(pipeline);
  if (crossed <= 1500) return {};
  if (crossed <= 25_000) return { nslimit: "0.2", mclimit: "0.1", splines: "line" };
  return { layout: "sfdp", overlap: "scale", splines: "line" };
}

function rowsCrossed({ nodes, start }: Pipeline): number {
  const targetsOf = (id: string): string[] => {
    const { edges = [], retryTargets = [] } = nodes.get(id) ?? {};
    return [...edges.map(({ to }) => to), ...retryTargets.slice(0, 1)];
  };
  const rows = new Map<string, number>();
  const rowOf = (id: string): number => rows.get(id) ?? 0;
  const placed = new Set<string>();
  for (const id of inFlowOrder([start, ...nodes.keys()], targetsOf)) {
    placed.add(id);
    for (const to of targetsOf(id)) {
      if (!placed.has(to)) rows.set(to, Math.max(rowOf(to), rowOf(id) + 1));
    }
  }
  const spans = [...nodes.keys()].flatMap((id) => targetsOf(id).map((to) => Math.abs(rowOf(to) - rowOf(id))));
  return spans.reduce((sum, span) => sum + span, 0);
}
