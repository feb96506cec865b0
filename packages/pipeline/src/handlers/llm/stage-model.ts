import type { PipelineNode } from "../../graph/pipeline.js";
import type { RunSettings } from "../../journal/settings.js";

export interface ModelChoice {
  readonly model: string;
  readonly provider?: string;
}

/** Whether a node's built-in handler asks a model. */
export function asksModel({ type, prompt }: PipelineNode): boolean {
  return type === "codergen" || (type === "parallel.fan_in" && prompt !== "");
}

/** The model for a stage. A provider applies only to the model that it was named with. */
export function stageModel(
  { llm }: PipelineNode,
  { forceModel, model, provider }: Pick<RunSettings, "forceModel" | "model" | "provider">,
): ModelChoice | undefined {
  if (forceModel !== undefined) return { model: forceModel, provider };
  if (llm.model !== undefined)
    return { model: llm.model, provider: llm.provider ?? (model === undefined ? provider : undefined) };
  return model === undefined ? undefined : { model, provider: provider ?? llm.provider };
}
