import { parseDot } from "../dot/parse-source.js";
import type { PipelineSource } from "../graph/pipeline.js";
import { LIMITS } from "../text/limits.js";
import { DrawingError, layOut } from "./lay-out.js";
import { type DrawOptions, graphToGraphviz } from "./to-graphviz.js";

/**
 * Draws a pipeline as SVG, with no script or link in it. Graphviz, as WebAssembly, is loaded on the first call, and
 * works on another thread.
 */
export async function drawPipeline(
  source: PipelineSource | string,
  { signal, ...options }: DrawOptions & { readonly signal?: AbortSignal } = {},
): Promise<string> {
  return layOut(toDrawable(source, options), signal);
}

/** Like `toGraphviz`, but it refuses a pipeline that is too large to lay out. */
export function toDrawable(source: PipelineSource | string, options: DrawOptions = {}): string {
  const graph = parseDot(source);
  if (graph.nodes.length > LIMITS.drawnNodes || graph.edges.length > LIMITS.drawnEdges) {
    throw new DrawingError(
      `The pipeline is too large to draw: the limit is ${LIMITS.drawnNodes} nodes and ${LIMITS.drawnEdges} edges.`,
    );
  }
  return graphToGraphviz(graph, options);
}
