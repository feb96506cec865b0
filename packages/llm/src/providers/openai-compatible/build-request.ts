import type { JsonObject } from "../../model/json.js";
import {
  dropSettings,
  effortOf,
  mergeOptions,
  nonEmpty,
  offeredTools,
  parametersOf,
  type RequestContext,
  systemWithFormat,
} from "../../request/request-context.js";
import { OPENAI_RULES } from "../../schema/strict-schema.js";
import type { WireRequest } from "../../transport/connection.js";
import { isReasoningModel, namedSchema } from "../openai/build-request.js";
import { convertMessages } from "./convert-messages.js";
import type { ChatQuirks } from "./presets.js";

function reasoningOf(context: RequestContext, { reasoningStyle }: ChatQuirks): JsonObject {
  const effort = effortOf(context, context.info?.reasoningEfforts);
  if (effort === undefined) return {};
  const isOn = effort !== "none";
  const level = { reasoning_effort: isOn ? effort : undefined };
  switch (reasoningStyle) {
    case "openrouter":
      return { reasoning: { effort } };
    case "deepseek":
      return { thinking: { type: isOn ? "enabled" : "disabled" }, ...level };
    case "chat_template":
      return { chat_template_kwargs: { enable_thinking: isOn, ...level } };
    default:
      return { reasoning_effort: effort };
  }
}

function toolsOf(context: RequestContext, quirks: ChatQuirks): JsonObject {
  const choice = context.request.toolChoice;
  const narrows = choice?.mode === "named" && quirks.noNamedToolChoice;
  const tools = (narrows ? offeredTools(context) : context.tools).map((tool) => {
    const { parameters, strict } = parametersOf(context, tool, quirks.noStrictTools ? undefined : OPENAI_RULES);
    const { name, description } = tool;
    return { type: "function", function: { name, description, parameters, strict: strict || undefined } };
  });
  if (tools.length === 0) return {};
  if (choice?.mode !== "named") return { tools, tool_choice: choice?.mode };
  return { tools, tool_choice: narrows ? "required" : { type: "function", function: { name: choice.toolName } } };
}

function responseFormatOf(
  context: RequestContext,
  { schemaSupport = "strict", noJsonMode }: ChatQuirks,
): JsonObject | undefined {
  const format = context.request.responseFormat;
  if (format === undefined || format.type === "text") return undefined;
  if (format.type !== "json_schema" || schemaSupport === "none")
    return noJsonMode ? undefined : { type: "json_object" };
  const strict = format.strict && schemaSupport === "strict";
  return { type: "json_schema", json_schema: namedSchema(context, { ...format, strict }) };
}

/** OpenAI's reasoning models refuse these here too, as on Azure. */
function samplingOf(context: RequestContext): JsonObject {
  const { temperature, topP, reasoningEffort } = context.request;
  if (!isReasoningModel(context.model) || reasoningEffort === "none") return { temperature, top_p: topP };
  dropSettings(context, ["temperature", "topP"], `${context.model} does not take it while reasoning`);
  return {};
}

/** Marks the system prompt and the last message, for Claude behind a gateway. */
function withCacheMarks(messages: JsonObject[]): JsonObject[] {
  return messages.map((message, index) => {
    const isMarked = message.role === "system" || index === messages.length - 1;
    if (!isMarked || typeof message.content !== "string") return message;
    return { ...message, content: [{ type: "text", text: message.content, cache_control: { type: "ephemeral" } }] };
  });
}

export function buildRequest(context: RequestContext, quirks: ChatQuirks): WireRequest {
  const { request, model, history } = context;
  const showsSchema = request.responseFormat?.type === "json_schema" && (quirks.schemaSupport ?? "strict") === "strict";
  const system = showsSchema ? history.system : systemWithFormat(context);
  const messages = [
    ...(system ? [{ role: "system", content: system }] : []),
    ...convertMessages(history.turns, quirks),
  ];
  const maxTokensField = quirks.maxTokensField ?? (isReasoningModel(model) ? "max_completion_tokens" : "max_tokens");
  const body = {
    model,
    stream: true,
    stream_options: quirks.noStreamOptions ? undefined : { include_usage: true },
    messages: quirks.cacheMarksFor?.test(model) ? withCacheMarks(messages) : messages,
    ...toolsOf(context, quirks),
    response_format: responseFormatOf(context, quirks),
    ...reasoningOf(context, quirks),
    ...samplingOf(context),
    [maxTokensField]: request.maxTokens,
    stop: nonEmpty(request.stopSequences),
  };
  return { path: "chat/completions", body: mergeOptions(body, context.options) };
}
