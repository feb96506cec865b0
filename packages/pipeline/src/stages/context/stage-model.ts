import { modelRoles } from "../../language/graph/model-roles.js";
import { PLAN_TYPE } from "../../language/graph/node-kinds.js";
import type { PipelineNode } from "../../language/graph/pipeline.js";
import { own } from "../../language/text/own.js";
import type { RunSettings } from "../../record/settings.js";

export interface ModelChoice {
  readonly model: string;
  readonly provider?: string;
}

/** Whether a node's built-in handler asks a model. */
export function asksModel({ type, prompt }: PipelineNode): boolean {
  return type === "codergen" || type === PLAN_TYPE || (type === "parallel.fan_in" && prompt !== "");
}

type ModelSettings = Pick<RunSettings, "forceModel" | "model" | "provider" | "roles" | "chosenModels">;

/** The model for a stage. A provider applies only to the model that it was named with. */
export function stageModel(node: PipelineNode, settings: ModelSettings): ModelChoice | undefined {
  const { llm } = node;
  const { forceModel, model, provider, roles, chosenModels } = settings;
  if (forceModel !== undefined) return { model: forceModel, provider };
  const role = modelRoles.find((name) => name === llm.model);
  if (role && roles?.[role] !== undefined) return { model: roles[role] };
  if (llm.model !== undefined && !role)
    return { model: llm.model, provider: llm.provider ?? (model === undefined ? provider : undefined) };
  if (model !== undefined) return { model, provider: provider ?? llm.provider };
  return own(chosenModels ?? {}, provider ?? llm.provider ?? "");
}

/** A node as it would be if it named this model or role, and no provider. */
export function onModel(node: PipelineNode, model: string): PipelineNode {
  return { ...node, llm: { ...node.llm, model, provider: undefined } };
}
