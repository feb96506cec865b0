import type { Pipeline, PipelineEdge, PipelineNode } from "./pipeline.js";

/** An edge as people know it, as in `test -> fix [outcome=fail]`. */
export function describeEdge({ from, to, conditionText, label }: PipelineEdge): string {
  const detail = conditionText || label;
  return `${from} -> ${to}${detail && ` [${detail}]`}`;
}

export function nodeOf(pipeline: Pipeline, id: string): PipelineNode {
  const node = pipeline.nodes.get(id);
  if (!node) throw new Error(`The pipeline has no node "${id}".`);
  return node;
}

/** A diamond without a prompt, which passes on the outcome that it received. */
export function isDiamond(node: PipelineNode): boolean {
  return node.type === "conditional";
}

/** The nodes whose edges a stage's outcome decides: itself, and the diamonds that follow it. */
export function decidedNodes(pipeline: Pipeline, node: PipelineNode): PipelineNode[] {
  const found = new Set([node]);
  for (const { edges } of found) {
    for (const edge of edges) {
      const target = nodeOf(pipeline, edge.to);
      if (isDiamond(target)) found.add(target);
    }
  }
  return [...found];
}

/** The edges that a stage's outcome decides. */
export function routesOf(pipeline: Pipeline, node: PipelineNode): PipelineEdge[] {
  return decidedNodes(pipeline, node).flatMap(({ edges }) => edges);
}
