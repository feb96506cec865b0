import type { ContentPart, Message } from "@attractor/llm";
import type { Exchange } from "../journal/conversation.js";
import { clip } from "../text/excerpt.js";

interface Line {
  readonly text: string;
  /** Tool output and call arguments, which are the first to be shortened. */
  readonly isBulk: boolean;
}

/** The lengths that bulk is cut to: first all of it, then, from the oldest on, as much as it takes. */
const BULK_LENGTHS = [6000, 600, 80];

/** Exchanges as text of at most `maxCharacters`, for a model to summarise. */
export function renderTranscript(exchanges: readonly Exchange[], maxCharacters: number): string {
  const lines = exchanges
    .flatMap(({ messages }) => messages)
    .flatMap((message) => message.content.flatMap((part) => lineOf(part, message)));
  let length = lines.reduce((sum, { text }) => sum + text.length + 1, 0);
  const texts = lines.map(({ text }) => text);
  for (const limit of BULK_LENGTHS) {
    for (const [index, { text, isBulk }] of lines.entries()) {
      if (!isBulk || (length <= maxCharacters && limit !== BULK_LENGTHS[0])) continue;
      const shorter = clip(text, limit);
      length -= (texts[index]?.length ?? 0) - shorter.length;
      texts[index] = shorter;
    }
  }
  return clip(texts.join("\n"), maxCharacters);
}

function lineOf(part: ContentPart, { role }: Message): Line[] {
  switch (part.kind) {
    case "text":
      return [{ text: `[${role}] ${part.text}`, isBulk: false }];
    case "tool_call":
      return [{ text: `[call] ${part.toolCall.name} ${JSON.stringify(part.toolCall.arguments)}`, isBulk: true }];
    case "tool_result":
      return [{ text: `[${part.toolResult.isError ? "error" : "result"}] ${part.toolResult.content}`, isBulk: true }];
    default:
      return [];
  }
}
