import { asObject, type JsonObject } from "../../model/json.js";
import { Message } from "../../model/message.js";
import type { Request } from "../../model/request.js";
import {
  callPart,
  dataFrame,
  EVENT_STREAM,
  objectsIn,
  openAIErrorBody,
  textIn,
  textPart,
  toolOf,
  type WireFormat,
} from "./wire-format.js";

function messageOf(message: JsonObject): Message {
  const { role, content } = message;
  if (role === "tool")
    return Message.toolResult({ toolCallId: String(message.tool_call_id), content: textIn(content) });
  if (role !== "assistant") return { role: role === "user" ? role : "system", content: textPart(content) };
  const text = textIn(message.reasoning_content ?? message.thinking);
  const calls = objectsIn(message.tool_calls).map(({ id, function: called }) =>
    callPart(id, asObject(called).name, asObject(called).arguments),
  );
  const reply = Message.assistant([...textPart(content), ...calls]);
  if (text) reply.content.unshift({ kind: "thinking", thinking: { text } });
  return reply;
}

/** Ollama's requests have the same outline. */
export const readChatRequest = (body: JsonObject): Request => ({
  model: String(body.model),
  messages: objectsIn(body.messages).map(messageOf),
  tools: objectsIn(body.tools).map(({ function: tool }) => toolOf(asObject(tool), asObject(tool).parameters)),
});

export const chat: WireFormat = {
  provider: "openai-compatible",
  path: /\/chat\/completions$/,
  contentType: EVENT_STREAM,
  frame: dataFrame,
  errorBody: openAIErrorBody,
  readRequest: readChatRequest,

  frames({ id, reasoning, pieces, calls, finishReason, usage }, model) {
    const chunk = (fields: JsonObject): string => dataFrame({ id, object: "chat.completion.chunk", model, ...fields });
    const deltas = [
      { role: "assistant", reasoning_content: reasoning },
      ...pieces.map((content) => ({ content })),
      ...calls.map(({ id, name, argumentText }, index) => ({
        tool_calls: [{ index, id, type: "function", function: { name, arguments: argumentText } }],
      })),
    ];
    const counts = {
      prompt_tokens: usage.inputTokens,
      completion_tokens: usage.outputTokens,
      total_tokens: usage.totalTokens,
      prompt_tokens_details: { cached_tokens: usage.cacheReadTokens, cache_write_tokens: usage.cacheWriteTokens },
      completion_tokens_details: { reasoning_tokens: usage.reasoningTokens },
    };
    return {
      content: deltas.map((delta) => chunk({ choices: [{ index: 0, delta, finish_reason: null }] })),
      closing: [
        chunk({ choices: [{ index: 0, delta: {}, finish_reason: finishReason }] }),
        chunk({ choices: [], usage: counts }),
        "data: [DONE]\n\n",
      ],
    };
  },
};
