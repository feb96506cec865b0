import type { JsonObject, JsonSchema } from "../../model/json.js";
import { resultText, type Turn, textOf } from "../../request/history.js";
import {
  effortOf,
  mergeOptions,
  nonEmpty,
  offeredTools,
  type RequestContext,
  systemWithFormat,
  warn,
} from "../../request/request-context.js";
import { inlineRefs, mapSchema, toolSchema } from "../../schema/walk-schema.js";
import type { WireRequest } from "../../transport/connection.js";

function messagesOf(turn: Turn): JsonObject[] {
  if (turn.role === "tool") {
    return turn.results.map((result) => ({
      role: "tool",
      content: resultText(result),
      tool_name: result.call.toolCall.name,
      tool_call_id: result.call.toolCall.id,
      images: result.image && [result.image.base64],
    }));
  }
  const content = textOf(turn.parts);
  if (turn.role === "user") {
    const images = turn.parts.flatMap((part) => (part.kind === "image" ? [part.base64] : []));
    return [{ role: "user", content, images: nonEmpty(images) }];
  }
  const thinking = turn.parts.map((part) => (part.kind === "thinking" ? part.thinking.text : "")).join("");
  const calls = turn.parts
    .filter((part) => part.kind === "tool_call")
    .map(({ toolCall: { id, name, arguments: input } }) => ({ id, function: { name, arguments: input } }));
  return [{ role: "assistant", content, thinking: thinking || undefined, tool_calls: nonEmpty(calls) }];
}

/** Ollama silently loses `$ref`, `oneOf` and `const`, so they are said in words that it keeps. */
function fitSchema(schema: JsonSchema): JsonSchema {
  return mapSchema(inlineRefs(toolSchema(schema)).schema, ({ oneOf, const: only, ...node }) => ({
    ...node,
    anyOf: node.anyOf ?? oneOf,
    enum: only === undefined ? node.enum : [only],
  }));
}

/** Only gpt-oss has levels, and it cannot stop thinking. For other models thinking is on or off. */
function thinkOf(context: RequestContext): boolean | string | undefined {
  if (context.model.includes("gpt-oss")) return effortOf(context, ["low", "medium", "high"]);
  const effort = effortOf(context, undefined);
  return effort && effort !== "none";
}

export function buildRequest(context: RequestContext, contextWindow: number): WireRequest {
  const { request, history } = context;
  const { responseFormat: format, toolChoice } = request;
  if (toolChoice?.mode === "required" || toolChoice?.mode === "named") {
    warn(context, "unsupported_setting", "toolChoice was left out: Ollama cannot force a tool call.");
  }
  const tools = offeredTools(context).map(({ name, description, parameters }) => ({
    type: "function",
    function: { name, description, parameters: fitSchema(parameters) },
  }));
  // A format constrains the output but is not shown to the model. It would also rule out every tool call.
  const system = systemWithFormat(context);
  const constraint = format?.type === "json_schema" ? format.jsonSchema : format?.type === "json" ? "json" : undefined;
  if (constraint && tools.length > 0) {
    warn(context, "schema_not_enforced", "Ollama cannot enforce a response format together with tools.");
  }
  const body = {
    model: context.model,
    stream: true,
    messages: [...(system ? [{ role: "system", content: system }] : []), ...history.turns.flatMap(messagesOf)],
    tools: nonEmpty(tools),
    format: tools.length === 0 ? constraint : undefined,
    think: thinkOf(context),
    // Left to itself, Ollama drops the start of a conversation that does not fit, and says nothing.
    truncate: false,
    shift: false,
    options: {
      num_ctx: contextWindow,
      num_predict: request.maxTokens,
      temperature: request.temperature,
      top_p: request.topP,
      stop: nonEmpty(request.stopSequences),
    },
  };
  return { path: "api/chat", body: mergeOptions(body, context.options) };
}
