/** The largest pipeline that is accepted. Past one of these, it is refused before more work is done. */
export const LIMITS = {
  fileBytes: 10 * 1024 * 1024,
  nodes: 50_000,
  /** `{a b} -> {c d}` multiplies, so a small file can name a great many edges. */
  edges: 500_000,
  /** On one node or edge. Default blocks multiply too. */
  attributes: 200,
  /** Subgraphs, parentheses in a condition, and child pipelines. */
  nesting: 64,
  childPipelines: 1_000,
  /** Laying a graph out takes more than linear time. */
  drawnNodes: 1_000,
  drawnEdges: 2_000,
  layoutSeconds: 60,
} as const;

/** Says that a pipeline has too many of something. */
export function pastLimit(limit: number, what: string): string {
  return `The pipeline has more than ${limit.toLocaleString("en-US")} ${what}, which is the limit.`;
}

/** The most judges in one vote. They all run at once. */
export const MOST_VOTES = 15;
