import { asArray, asObject, type JsonObject } from "../../model/json.js";
import type { AssistantPart, Media, PairedResult, Turn, UserPart } from "../../request/history.js";

export interface WireMessage {
  role: "user" | "assistant";
  content: JsonObject[];
}

function mediaBlock({ kind, url, base64, mediaType, fileName }: Media): JsonObject {
  const source = url ? { type: "url", url } : { type: "base64", media_type: mediaType, data: base64 };
  return kind === "document" ? { type: "document", source, title: fileName } : { type: "image", source };
}

function blocksOf(part: UserPart | AssistantPart): JsonObject[] {
  switch (part.kind) {
    case "text":
      return /\S/.test(part.text) ? [{ type: "text", text: part.text }] : [];
    case "thinking": {
      const { text, signature } = part.thinking;
      return signature ? [{ type: "thinking", thinking: text, signature }] : [];
    }
    case "redacted_thinking":
      return [{ type: "redacted_thinking", data: part.thinking.text }];
    case "tool_call":
      return [{ type: "tool_use", id: part.toolCall.id, name: part.toolCall.name, input: part.toolCall.arguments }];
    case "provider":
      return [part.raw];
    default:
      return [mediaBlock(part)];
  }
}

/** An error result may hold only text. */
function resultBlock({ call, text, isError, image }: PairedResult): JsonObject {
  const content = image && !isError ? [{ type: "text", text }, mediaBlock(image)] : text;
  return { type: "tool_result", tool_use_id: call.toolCall.id, content, is_error: isError || undefined };
}

/** Turns as messages whose roles alternate. */
export function convertMessages(turns: readonly Turn[]): WireMessage[] {
  const messages: WireMessage[] = [];
  for (const turn of turns) {
    const role = turn.role === "assistant" ? "assistant" : "user";
    const content = turn.role === "tool" ? turn.results.map(resultBlock) : turn.parts.flatMap(blocksOf);
    const last = messages.at(-1);
    if (last?.role === role) last.content.push(...content);
    else messages.push({ role, content });
  }
  // A reply that the caller has begun for the model may not end in white space.
  const prefill = messages.at(-1)?.role === "assistant" ? messages.at(-1)?.content.at(-1) : undefined;
  if (typeof prefill?.text === "string") prefill.text = prefill.text.trimEnd();
  return messages;
}

const MARKABLE = /^(text|image|document|tool_use|tool_result)$/;

function marked(list: unknown, mark: JsonObject, isMarkable = (_item: JsonObject): boolean => true): unknown {
  if (!Array.isArray(list)) return list;
  const index = list.findLastIndex((item) => isMarkable(asObject(item)));
  return index < 0 ? list : list.with(index, { ...asObject(list[index]), cache_control: mark });
}

/**
 * Places the four cache marks that a request may have: after the tools, after the system prompt, and at the ends of the
 * last two user messages. The last one writes the cache for the next request. The one before it is where the previous
 * request wrote, which the server would not find by itself more than 20 blocks back.
 *
 * A caller who has placed any mark is left in charge of all of them.
 */
export function markCache(body: JsonObject, ttl: unknown): JsonObject {
  const messages = asArray(body.messages).map(asObject);
  const lists = [[body], body.tools, body.system, ...messages.map(({ content }) => content)];
  if (lists.some((list) => asArray(list).some((block) => asObject(block).cache_control))) return body;

  const mark = { type: "ephemeral", ttl };
  const lastTwo = messages.filter(({ role }) => role === "user").slice(-2);
  const withMark = (message: JsonObject): JsonObject => ({
    ...message,
    content: marked(message.content, mark, ({ type }) => MARKABLE.test(String(type))),
  });
  return {
    ...body,
    tools: marked(body.tools, mark),
    system: marked(body.system, mark),
    messages: messages.map((message) => (lastTwo.includes(message) ? withMark(message) : message)),
  };
}
