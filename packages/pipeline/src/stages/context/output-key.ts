import type { PipelineNode } from "../../language/graph/pipeline.js";
import type { Finished } from "./handler.js";

/** Puts a stage's output into the context too, if its node has an `output_key`. */
export function withOutputKey({ outputKey }: PipelineNode, result: Finished): Finished {
  if (outputKey === undefined) return result;
  return { ...result, contextUpdates: { [outputKey]: result.output ?? "", ...result.contextUpdates } };
}
