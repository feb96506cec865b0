import type { ContentPart } from "../../model/content.js";
import type { JsonObject } from "../../model/json.js";
import { Message } from "../../model/message.js";
import {
  callPart,
  EVENT_STREAM,
  namedFrame,
  objectsIn,
  textIn,
  textPart,
  toolOf,
  type WireFormat,
} from "./wire-format.js";

const STOP_REASONS = {
  stop: "end_turn",
  length: "max_tokens",
  tool_calls: "tool_use",
  content_filter: "refusal",
  error: "schema_enforcement_failed",
  other: "pause_turn",
};

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

function partsOf(block: JsonObject): ContentPart[] {
  if (block.type === "tool_use") return [callPart(block.id, block.name, block.input)];
  if (block.type !== "thinking") return textPart([block]);
  return [{ kind: "thinking", thinking: { text: String(block.thinking), signature: String(block.signature) } }];
}

function messagesOf({ role, content }: JsonObject): Message[] {
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : objectsIn(content);
  if (role === "assistant") return [Message.assistant(blocks.flatMap(partsOf))];
  return blocks.map((block: JsonObject) =>
    block.type === "tool_result"
      ? Message.toolResult({
          toolCallId: String(block.tool_use_id),
          content: textIn(block.content),
          isError: block.is_error === true,
        })
      : Message.user(partsOf(block)),
  );
}

export const anthropic: WireFormat = {
  provider: "anthropic",
  path: /\/v1\/messages$/,
  contentType: EVENT_STREAM,
  frame: namedFrame,

  readRequest: (body) => ({
    model: String(body.model),
    messages: [Message.system(textIn(body.system)), ...objectsIn(body.messages).flatMap(messagesOf)],
    tools: objectsIn(body.tools).map((tool) => toolOf(tool, tool.input_schema)),
  }),

  frames({ id, reasoning, pieces, calls, finishReason, usage }, model) {
    const blocks: [JsonObject, JsonObject[]][] = [];
    if (reasoning !== undefined) {
      const signature = { type: "signature_delta", signature: `signature_${id}` };
      blocks.push([{ type: "thinking", thinking: "" }, [{ type: "thinking_delta", thinking: reasoning }, signature]]);
    }
    if (pieces.length > 0)
      blocks.push([{ type: "text", text: "" }, pieces.map((text) => ({ type: "text_delta", text }))]);
    for (const { argumentText, ...head } of calls) {
      blocks.push([
        { type: "tool_use", ...head, input: {} },
        [{ type: "input_json_delta", partial_json: argumentText }],
      ]);
    }
    const counts = {
      input_tokens: usage.inputTokens - (usage.cacheReadTokens ?? 0) - (usage.cacheWriteTokens ?? 0),
      cache_read_input_tokens: usage.cacheReadTokens,
      cache_creation_input_tokens: usage.cacheWriteTokens,
      output_tokens: usage.outputTokens,
      output_tokens_details: { thinking_tokens: usage.reasoningTokens },
    };
    const content = [
      { type: "message_start", message: { id, type: "message", role: "assistant", model, content: [], usage: counts } },
      ...blocks.flatMap(([block, deltas], index) => [
        { type: "content_block_start", index, content_block: block },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
    ];
    const ending = { type: "message_delta", delta: { stop_reason: STOP_REASONS[finishReason] }, usage: counts };
    return { content: content.map(namedFrame), closing: [ending, { type: "message_stop" }].map(namedFrame) };
  },

  errorBody: ({ status, message, code }) => ({
    type: "error",
    error: { type: code ?? ERROR_TYPES[status] ?? "api_error", message },
  }),
};
