import { preparePipeline } from "../../language/graph/prepare-pipeline.js";

/** What `validate` and `check` have against a plan's pipeline. */
export async function pipelineProblems(dot: string): Promise<string[]> {
  const prepared = preparePipeline(dot, { purpose: "run" });
  if (!prepared.ok)
    return prepared.diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message);
  const { checkPipeline } = await import("../../analysis/check/check-pipeline.js");
  return checkPipeline(prepared.pipeline).findings.map(({ message }) => message);
}
