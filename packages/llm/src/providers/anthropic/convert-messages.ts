import type { JsonObject } from "../../model/json.js";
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
