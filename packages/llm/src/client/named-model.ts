import type { ModelReference, Request } from "../model/request.js";

/** The settings that go with a model's name. A request's own take precedence. */
export type ModelTuning = Pick<Request, "temperature" | "maxTokens" | "reasoningEffort" | "contextWindow">;

/** What a name of the caller's own, such as `fast`, stands for. */
export interface NamedModel extends ModelReference, ModelTuning {}

/** A request for a name, as a request for its model. */
export function withNamedModel<T extends ModelReference & ModelTuning>(request: T, named: NamedModel | undefined): T {
  if (!named) return request;
  return {
    ...request,
    model: named.model,
    provider: named.provider ?? request.provider,
    temperature: request.temperature ?? named.temperature,
    maxTokens: request.maxTokens ?? named.maxTokens,
    reasoningEffort: request.reasoningEffort ?? named.reasoningEffort,
    contextWindow: request.contextWindow ?? named.contextWindow,
  };
}
