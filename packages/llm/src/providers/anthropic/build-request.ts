import { type Call, dropSettings, enforceable, nonEmpty, parametersOf, systemWithFormat } from "../../adapter/call.js";
import { mergeOptions } from "../../adapter/merge-options.js";
import { UnsupportedToolChoiceError } from "../../errors/errors.js";
import { asArray, asObject, type JsonObject } from "../../model/json.js";
import type { ToolChoice } from "../../model/request.js";
import { ANTHROPIC_RULES } from "../../schema/strict-schema.js";
import type { WireRequest } from "../../transport/connection.js";
import { convertMessages } from "./convert-messages.js";
import { markCache } from "./mark-cache.js";
import { type Traits, takesToolChoice, traitsOf } from "./model-traits.js";
import { planThinking } from "./plan-thinking.js";

const MAX_STRICT_TOOLS = 20;
/** From this API version on, no model takes sampling settings. */
const NO_SAMPLING_VERSION = "2026-10-21";

function toolsOf(call: Call, traits: Traits): JsonObject[] {
  let strictCount = 0;
  return call.tools.map((tool) => {
    const mayBeStrict = traits.structuredOutput && strictCount < MAX_STRICT_TOOLS;
    const { parameters, strict } = parametersOf(call, tool, mayBeStrict ? ANTHROPIC_RULES : undefined);
    if (strict) strictCount++;
    return {
      name: tool.name,
      description: tool.description,
      input_schema: parameters,
      strict: strict || undefined,
      // Otherwise the server holds each argument back until it is whole, and a long file looks like a stall.
      eager_input_streaming: call.info ? true : undefined,
    };
  });
}

function toolChoiceOf(choice: ToolChoice, model: string): JsonObject {
  if (!takesToolChoice(model, choice.mode)) {
    throw new UnsupportedToolChoiceError(
      `${model} cannot be forced to call a tool. Use "auto", and ask in the prompt.`,
    );
  }
  if (choice.mode === "named") return { type: "tool", name: choice.toolName };
  return { type: choice.mode === "required" ? "any" : choice.mode };
}

function samplingOf(call: Call, refusal: string | undefined): JsonObject {
  const { temperature, topP } = call.request;
  if (refusal) {
    dropSettings(call, ["temperature", "topP"], refusal);
    return {};
  }
  if (temperature === undefined) return { top_p: topP };
  dropSettings(call, ["topP"], "Anthropic does not take it together with temperature");
  return { temperature };
}

function samplingRefusal({ model }: Call, traits: Traits, apiVersion: string, thinking: unknown): string | undefined {
  if (apiVersion >= NO_SAMPLING_VERSION) return `API version ${apiVersion} does not take it`;
  if (!traits.sampling) return `${model} does not take it`;
  return (asObject(thinking).type ?? "disabled") === "disabled"
    ? undefined
    : `${model} does not take it while thinking`;
}

export function buildRequest(call: Call, apiVersion: string): WireRequest {
  const { request, model, info } = call;
  const { betaHeaders, beta_headers, autoCache, auto_cache, cacheTtl, ...options } = call.options;
  const traits = traitsOf(model);
  const maxTokens = request.maxTokens ?? info?.maxOutput ?? traits.maxOutput;
  const { thinking, effort, betas = [] } = planThinking(call, traits, maxTokens);
  const format = request.responseFormat;
  const isNative = format?.type === "json_schema" && traits.structuredOutput;
  const schema = isNative ? enforceable(call, "the reply", format.jsonSchema, ANTHROPIC_RULES) : undefined;
  const system = schema ? call.history.system : systemWithFormat(call);
  const userId = request.metadata?.user_id;

  const ours = {
    model,
    max_tokens: maxTokens,
    stream: true,
    system: system ? [{ type: "text", text: system }] : undefined,
    tools: nonEmpty(toolsOf(call, traits)),
    tool_choice: request.toolChoice && call.tools.length > 0 ? toolChoiceOf(request.toolChoice, model) : undefined,
    messages: convertMessages(call.history.turns),
    thinking,
    output_config: effort || schema ? { effort, format: schema && { type: "json_schema", schema } } : undefined,
    ...samplingOf(call, samplingRefusal(call, traits, apiVersion, options.thinking ?? thinking)),
    stop_sequences: nonEmpty(request.stopSequences),
    metadata: userId ? { user_id: userId } : undefined,
  };
  const body = mergeOptions(ours, options);
  const allBetas = new Set([...betas, ...asArray([betaHeaders ?? beta_headers ?? []].flat())]);
  return {
    path: "v1/messages",
    headers: { "anthropic-beta": [...allBetas].join(",") },
    body: (autoCache ?? auto_cache) === false ? body : markCache(body, cacheTtl),
  };
}
