import type { PipelineEdge } from "./pipeline.js";

/** An edge as people know it, as in `test -> fix [outcome=fail]`. */
export function describeEdge({ from, to, conditionText, label }: PipelineEdge): string {
  const detail = conditionText || label;
  return `${from} -> ${to}${detail && ` [${detail}]`}`;
}
