import { bearer, HttpAdapter } from "../../adapter/http-adapter.js";
import { UnsupportedToolChoiceError } from "../../errors/errors.js";
import { asArray, asObject, type JsonObject, mergeOptions, nonEmpty } from "../../model/json.js";
import type { ToolChoice } from "../../model/request.js";
import {
  atMost,
  dropSettings,
  enforceable,
  parametersOf,
  type RequestContext,
  systemWithFormat,
} from "../../request/context.js";
import type { Turn } from "../../request/history.js";
import { ANTHROPIC_RULES } from "../../schema/strict-schema.js";
import type { WireRequest } from "../../transport/connection.js";
import type { ConnectionOptions } from "../../transport/connection-options.js";
import { convertMessages, markCache } from "./convert-messages.js";
import { AnthropicDecoder } from "./decoder.js";
import { planThinking, type Traits, takesToolChoice, traitsOf } from "./model-traits.js";

/** How to reach Anthropic. The base URL is without `/v1`. */
export interface AnthropicOptions extends ConnectionOptions {
  /** Sent as a bearer token, for gateways that want one instead of a key. */
  authToken?: string;
  /** The `anthropic-version` header. Default 2023-06-01. */
  apiVersion?: string;
}

/** Anthropic's Messages API. */
export class AnthropicAdapter extends HttpAdapter {
  constructor(options: AnthropicOptions) {
    const { apiKey, authToken, apiVersion = "2023-06-01" } = options;
    const baseUrl = options.baseUrl?.replace(/\/v1\/*$/, "");
    super(
      "anthropic",
      { ...options, baseUrl, apiKey: apiKey ?? authToken },
      {
        headers: { "x-api-key": apiKey, authorization: bearer(authToken), "anthropic-version": apiVersion },
        accepts: ({ mediaType }) => /^(image\/(png|jpeg|gif|webp)|application\/pdf)$/.test(mediaType),
        buildRequest: (context) => buildRequest(context, apiVersion),
        Decoder: AnthropicDecoder,
        modelsPath: "v1/models?limit=1000",
      },
    );
  }

  override supportsToolChoice(mode: ToolChoice["mode"], model = ""): boolean {
    return takesToolChoice(model, mode);
  }
}

const MAX_STRICT_TOOLS = 20;
/** From this API version on, no model takes sampling settings. */
const NO_SAMPLING_VERSION = "2026-10-21";

function toolsOf(context: RequestContext, traits: Traits): JsonObject[] {
  let strictCount = 0;
  return context.tools.map((tool) => {
    const mayBeStrict = traits.structuredOutput && strictCount < MAX_STRICT_TOOLS;
    const { parameters, strict } = parametersOf(context, tool, mayBeStrict ? ANTHROPIC_RULES : undefined);
    if (strict) strictCount++;
    return {
      name: tool.name,
      description: tool.description,
      input_schema: parameters,
      strict: strict || undefined,
      // Otherwise the server holds each argument back until it is whole, and a long file looks like a stall.
      eager_input_streaming: context.info ? true : undefined,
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

function samplingOf(context: RequestContext, obstacle: string | undefined): JsonObject {
  const { temperature, topP } = context.request;
  if (obstacle) {
    dropSettings(context, ["temperature", "topP"], obstacle);
    return {};
  }
  if (temperature === undefined) return { top_p: topP };
  dropSettings(context, ["topP"], "Anthropic does not take it together with temperature");
  return { temperature: atMost(context, "temperature", 1) };
}

function stopSequencesOf(context: RequestContext): string[] | undefined {
  const { stopSequences = [] } = context.request;
  const kept = stopSequences.filter((sequence) => /\S/.test(sequence));
  if (kept.length < stopSequences.length) {
    context.warn(
      "unsupported_setting",
      "A stop sequence of only white space was left out: Anthropic does not take it.",
    );
  }
  return nonEmpty(kept);
}

/** A model that cannot go on with a reply that was begun for it is asked to. A paused turn is not such a reply. */
function turnsOf(context: RequestContext, takesPrefill: boolean): Turn[] {
  const { turns } = context.history;
  const last = turns.at(-1);
  if (takesPrefill || last?.role !== "assistant" || last.parts.at(-1)?.kind !== "text") return turns;
  context.warn("no_prefill", `${context.model} needs a user message last, so one was added that asks it to continue.`);
  return [...turns, { role: "user", parts: [{ kind: "text", text: "Continue." }] }];
}

function samplingObstacle(
  { model }: RequestContext,
  traits: Traits,
  apiVersion: string,
  thinks: boolean,
): string | undefined {
  if (apiVersion >= NO_SAMPLING_VERSION) return `API version ${apiVersion} does not take it`;
  if (!traits.sampling) return `${model} does not take it`;
  return thinks ? `${model} does not take it while thinking` : undefined;
}

function buildRequest(context: RequestContext, apiVersion: string): WireRequest {
  const { request, model, info } = context;
  const { betaHeaders, beta_headers, autoCache, auto_cache, cacheTtl, ...options } = context.options;
  const traits = traitsOf(model);
  const maxTokens = atMost(context, "maxTokens", info?.maxOutput) ?? info?.maxOutput ?? traits.maxOutput;
  const { thinking, effort, betas = [] } = planThinking(context, traits, maxTokens);
  const thinks = (asObject(options.thinking ?? thinking).type ?? "disabled") !== "disabled";
  const format = request.responseFormat;
  const isNative = format?.type === "json_schema" && traits.structuredOutput;
  const schema = isNative ? enforceable(context, "the reply", format.jsonSchema, ANTHROPIC_RULES) : undefined;
  const system = schema ? context.history.system : systemWithFormat(context);
  const userId = request.metadata?.user_id;

  const ours = {
    model,
    max_tokens: maxTokens,
    stream: true,
    system: system ? [{ type: "text", text: system }] : undefined,
    tools: nonEmpty(toolsOf(context, traits)),
    tool_choice: request.toolChoice && context.tools.length > 0 ? toolChoiceOf(request.toolChoice, model) : undefined,
    messages: convertMessages(turnsOf(context, traits.prefill && !thinks)),
    thinking,
    output_config: effort || schema ? { effort, format: schema && { type: "json_schema", schema } } : undefined,
    ...samplingOf(context, samplingObstacle(context, traits, apiVersion, thinks)),
    stop_sequences: stopSequencesOf(context),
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
