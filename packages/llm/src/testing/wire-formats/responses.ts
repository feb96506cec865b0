import type { JsonObject } from "../../model/json.js";
import { Message } from "../../model/message.js";
import type { ToolDefinition } from "../../model/request.js";
import {
  callPart,
  EVENT_STREAM,
  namedFrame,
  objectsIn,
  openAIErrorBody,
  type PlannedReply,
  textIn,
  textPart,
  toolOf,
  type WireFormat,
} from "./wire-format.js";

const INCOMPLETE: Record<string, string> = {
  length: "max_output_tokens",
  content_filter: "content_filter",
  error: "error",
  other: "other",
};

/** A tool in a namespace is named to a script as `namespace::name`. */
const IN_NAMESPACE = "::";

function toolsOf(tools: unknown, prefix = ""): ToolDefinition[] {
  return objectsIn(tools).flatMap((tool) =>
    tool.type === "namespace"
      ? toolsOf(tool.tools, `${tool.name}${IN_NAMESPACE}`)
      : toolOf({ ...tool, name: `${prefix}${tool.name}` }, tool.parameters),
  );
}

/** The items of one reply are neighbours in the input, and become one message. */
function messagesOf(items: JsonObject[]): Message[] {
  const messages: Message[] = [];
  for (const item of items) {
    if (item.type === "function_call_output") {
      messages.push(Message.toolResult({ toolCallId: String(item.call_id), content: textIn(item.output) }));
    } else if (item.role === "user" || item.role === "developer") {
      messages.push({ role: item.role, content: textPart(item.content) });
    } else {
      if (messages.at(-1)?.role !== "assistant") messages.push(Message.assistant([]));
      const content = messages.at(-1)?.content;
      if (item.type === "reasoning") content?.push({ kind: "thinking", thinking: { text: textIn(item.summary) } });
      else if (item.type === "function_call") content?.push(callPart(item.call_id, item.name, item.arguments));
      else content?.push(...textPart(item.content));
    }
  }
  return messages;
}

/** Each item, with the kind of its deltas and their text. */
function itemsOf({ id, reasoning, pieces, calls }: PlannedReply): [JsonObject, string, readonly string[]][] {
  const items: [JsonObject, string, readonly string[]][] = [];
  if (reasoning !== undefined) {
    const summary = [{ type: "summary_text", text: reasoning }];
    items.push([
      { type: "reasoning", id: `rs_${id}`, summary, encrypted_content: `signature_${id}` },
      "reasoning_summary_text",
      [reasoning],
    ]);
  }
  if (pieces.length > 0) {
    const content = [{ type: "output_text", text: pieces.join(""), annotations: [] }];
    items.push([{ type: "message", id: `msg_${id}`, role: "assistant", content }, "output_text", pieces]);
  }
  for (const { id: callId, name: fullName, argumentText } of calls) {
    const [name, namespace] = fullName.split(IN_NAMESPACE).reverse();
    const item = {
      type: "function_call",
      id: `fc_${callId}`,
      call_id: callId,
      name,
      namespace,
      arguments: argumentText,
    };
    items.push([item, "function_call_arguments", [argumentText]]);
  }
  return items;
}

export const responses: WireFormat = {
  provider: "openai",
  path: /\/responses$/,
  contentType: EVENT_STREAM,
  frame: namedFrame,
  errorBody: openAIErrorBody,

  readRequest: (body) => ({
    model: String(body.model),
    messages: [Message.system(textIn(body.instructions)), ...messagesOf(objectsIn(body.input))],
    tools: toolsOf(body.tools),
  }),

  frames(reply, model) {
    const { id, usage, finishReason } = reply;
    const items = itemsOf(reply);
    const content = [
      { type: "response.created", response: { id, model, status: "in_progress", output: [] } },
      ...items.flatMap(([item, kind, deltas], index) => [
        {
          type: "response.output_item.added",
          output_index: index,
          item: { ...item, content: [], summary: [], arguments: "" },
        },
        ...deltas.map((delta) => ({ type: `response.${kind}.delta`, output_index: index, delta })),
        { type: "response.output_item.done", output_index: index, item },
      ]),
    ];
    const reason = INCOMPLETE[finishReason];
    const response = {
      id,
      model,
      status: reason ? "incomplete" : "completed",
      incomplete_details: reason ? { reason } : null,
      output: items.map(([item]) => item),
      usage: {
        input_tokens: usage.inputTokens,
        input_tokens_details: { cached_tokens: usage.cacheReadTokens ?? 0, cache_write_tokens: usage.cacheWriteTokens },
        output_tokens: usage.outputTokens,
        output_tokens_details: { reasoning_tokens: usage.reasoningTokens ?? 0 },
        total_tokens: usage.totalTokens,
      },
    };
    return {
      content: content.map(namedFrame),
      closing: [namedFrame({ type: `response.${response.status}`, response })],
    };
  },
};
