import type { Viz } from "@viz-js/viz";
import { parseDot } from "../dot/parse-source.js";
import { LIMITS } from "../graph/limits.js";
import type { PipelineSource } from "../graph/pipeline.js";
import { type DrawOptions, graphToGraphviz } from "./to-graphviz.js";

/** A pipeline could not be laid out. */
export class DrawingError extends Error {
  override readonly name = "DrawingError";
}

let graphviz: Promise<Viz> | undefined;

/** Draws a pipeline as SVG, with no script or link in it. Graphviz, as WebAssembly, is loaded on the first call. */
export async function drawPipeline(source: PipelineSource | string, options: DrawOptions = {}): Promise<string> {
  const graph = parseDot(source);
  if (graph.nodes.length > LIMITS.drawnNodes || graph.edges.length > LIMITS.drawnEdges) {
    throw new DrawingError(
      `The pipeline is too large to draw: the limit is ${LIMITS.drawnNodes} nodes and ${LIMITS.drawnEdges} edges.`,
    );
  }
  const dot = graphToGraphviz(graph, options);
  graphviz ??= import("@viz-js/viz").then(({ instance }) => instance());
  const viz = await graphviz;
  try {
    return viz.renderString(dot, { format: "svg" });
  } catch (cause) {
    // After a failure, its memory cannot be trusted.
    graphviz = undefined;
    throw new DrawingError(`Graphviz could not lay the pipeline out: ${String(cause)}`, { cause });
  }
}
