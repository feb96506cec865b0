import type { ContentPart } from "../../model/content.js";
import { asObject, type JsonObject, parseJson } from "../../model/json.js";
import { Message } from "../../model/message.js";
import {
  callPart,
  dataFrame,
  EVENT_STREAM,
  objectsIn,
  textIn,
  textPart,
  toolOf,
  type WireFormat,
} from "./wire-format.js";

const FINISH_REASONS = {
  stop: "STOP",
  tool_calls: "STOP",
  length: "MAX_TOKENS",
  content_filter: "SAFETY",
  error: "UNEXPECTED_TOOL_CALL",
  other: "OTHER",
};

/** Calls and results without an id pair up by their position. */
function messagesOf({ role, parts }: JsonObject): Message[] {
  let position = 0;
  if (role === "model") {
    const partOf = (part: JsonObject): ContentPart[] => {
      const { id, name, args } = asObject(part.functionCall);
      if (part.functionCall) return [callPart(id ?? `call_${position++}`, name, args)];
      return part.thought ? [{ kind: "thinking", thinking: { text: String(part.text) } }] : textPart([part]);
    };
    return [Message.assistant(objectsIn(parts).flatMap(partOf))];
  }
  return objectsIn(parts).map((part) => {
    if (!part.functionResponse) return Message.user(textPart([part]));
    const { id, response } = asObject(part.functionResponse);
    const { output, error } = asObject(response);
    const toolCallId = String(id ?? `call_${position++}`);
    return Message.toolResult({ toolCallId, content: error ?? output, isError: error !== undefined });
  });
}

export const gemini: WireFormat = {
  provider: "gemini",
  path: /:streamGenerateContent$/,
  contentType: EVENT_STREAM,
  frame: dataFrame,
  errorBody: ({ status, message, code }) => ({ error: { code: status, message, status: code } }),

  readRequest: (body, path) => ({
    model: decodeURIComponent(/([^/]*):\w+$/.exec(path)?.[1] ?? ""),
    messages: [
      Message.system(textIn(asObject(body.systemInstruction).parts)),
      ...objectsIn(body.contents).flatMap(messagesOf),
    ],
    tools: objectsIn(body.tools)
      .flatMap(({ functionDeclarations }) => objectsIn(functionDeclarations))
      .map((tool) => toolOf(tool, tool.parametersJsonSchema)),
  }),

  frames({ id, reasoning, pieces, calls, finishReason, usage }, model) {
    const usageMetadata = {
      promptTokenCount: usage.inputTokens,
      candidatesTokenCount: usage.outputTokens - (usage.reasoningTokens ?? 0),
      thoughtsTokenCount: usage.reasoningTokens,
      cachedContentTokenCount: usage.cacheReadTokens,
    };
    const chunk = (part: JsonObject, finishReason?: string): string => {
      const candidates = [{ content: { role: "model", parts: [part] }, finishReason }];
      return dataFrame({ responseId: id, modelVersion: model, candidates, usageMetadata });
    };
    const thoughtSignature = `signature_${id}`;
    const parts = [
      ...(reasoning === undefined ? [] : [{ text: reasoning, thought: true }]),
      ...pieces.map((text) => ({ text })),
      ...calls.map(({ id, name, argumentText }, index) => ({
        functionCall: { id, name, args: parseJson(argumentText) ?? argumentText },
        thoughtSignature: index === 0 ? thoughtSignature : undefined,
      })),
    ];
    const last = { text: "", thoughtSignature: calls.length === 0 && pieces.length > 0 ? thoughtSignature : undefined };
    return { content: parts.map((part) => chunk(part)), closing: [chunk(last, FINISH_REASONS[finishReason])] };
  },
};
