import { UnsupportedToolChoiceError } from "../../errors/errors.js";
import { asArray, asObject, type JsonObject } from "../../model/json.js";
import type { ToolChoice } from "../../model/request.js";
import type { Turn } from "../../request/history.js";
import {
  atMost,
  type Call,
  dropSettings,
  enforceable,
  mergeOptions,
  nonEmpty,
  parametersOf,
  systemWithFormat,
  warn,
} from "../../request/request-context.js";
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
  return { temperature: atMost(call, "temperature", 1) };
}

function stopSequencesOf(call: Call): string[] | undefined {
  const { stopSequences = [] } = call.request;
  const kept = stopSequences.filter((sequence) => /\S/.test(sequence));
  if (kept.length < stopSequences.length) {
    warn(call, "unsupported_setting", "A stop sequence of only white space was left out: Anthropic does not take it.");
  }
  return nonEmpty(kept);
}

/** A model that cannot go on with a reply that was begun for it is asked to. A paused turn is not such a reply. */
function turnsOf(call: Call, takesPrefill: boolean): Turn[] {
  const { turns } = call.history;
  const last = turns.at(-1);
  if (takesPrefill || last?.role !== "assistant" || last.parts.at(-1)?.kind !== "text") return turns;
  warn(call, "no_prefill", `${call.model} needs a user message last, so one was added that asks it to continue.`);
  return [...turns, { role: "user", parts: [{ kind: "text", text: "Continue." }] }];
}

function samplingRefusal({ model }: Call, traits: Traits, apiVersion: string, thinks: boolean): string | undefined {
  if (apiVersion >= NO_SAMPLING_VERSION) return `API version ${apiVersion} does not take it`;
  if (!traits.sampling) return `${model} does not take it`;
  return thinks ? `${model} does not take it while thinking` : undefined;
}

export function buildRequest(call: Call, apiVersion: string): WireRequest {
  const { request, model, info } = call;
  const { betaHeaders, beta_headers, autoCache, auto_cache, cacheTtl, ...options } = call.options;
  const traits = traitsOf(model);
  const maxTokens = atMost(call, "maxTokens", info?.maxOutput) ?? info?.maxOutput ?? traits.maxOutput;
  const { thinking, effort, betas = [] } = planThinking(call, traits, maxTokens);
  const thinks = (asObject(options.thinking ?? thinking).type ?? "disabled") !== "disabled";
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
    messages: convertMessages(turnsOf(call, traits.prefill && !thinks)),
    thinking,
    output_config: effort || schema ? { effort, format: schema && { type: "json_schema", schema } } : undefined,
    ...samplingOf(call, samplingRefusal(call, traits, apiVersion, thinks)),
    stop_sequences: stopSequencesOf(call),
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
