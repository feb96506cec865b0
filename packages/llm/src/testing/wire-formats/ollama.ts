import { type JsonObject, parseJson } from "../../model/json.js";
import { readChatRequest } from "./chat.js";
import type { WireFormat } from "./wire-format.js";

const frame = (line: JsonObject): string => `${JSON.stringify(line)}\n`;

export const ollama: WireFormat = {
  provider: "ollama",
  path: /\/api\/chat$/,
  contentType: "application/x-ndjson",
  frame,
  errorBody: ({ message, code }) => ({ error: code ? `${code}: ${message}` : message }),
  readRequest: readChatRequest,

  frames({ reasoning, pieces, calls, finishReason, usage }, model) {
    const line = (message: JsonObject, fields: JsonObject = { done: false }): string =>
      frame({ model, message: { role: "assistant", content: "", ...message }, ...fields });
    const messages = [
      { thinking: reasoning },
      ...pieces.map((content) => ({ content })),
      ...calls.map(({ id, name, argumentText }) => ({
        tool_calls: [{ id, function: { name, arguments: parseJson(argumentText) ?? argumentText } }],
      })),
    ];
    const ending = {
      done: true,
      done_reason: finishReason === "tool_calls" ? "stop" : finishReason,
      prompt_eval_count: usage.inputTokens,
      eval_count: usage.outputTokens,
    };
    return { content: messages.map((message) => line(message)), closing: [line({}, ending)] };
  },
};
