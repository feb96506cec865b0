import type { ContentPart } from "../model/content.js";
import type { Response } from "../model/response.js";
import { finishEvent, type StreamEvent } from "../model/stream-event.js";

function partEvents(part: ContentPart, id: string): StreamEvent[] {
  switch (part.kind) {
    case "text":
      return [
        { type: "text_start", textId: id },
        { type: "text_delta", textId: id, delta: part.text },
        { type: "text_end", textId: id, text: part.text },
      ];
    case "thinking":
      return [
        { type: "reasoning_start", reasoningId: id },
        { type: "reasoning_delta", reasoningId: id, reasoningDelta: part.thinking.text },
        { type: "reasoning_end", reasoningId: id, text: part.thinking.text },
      ];
    case "tool_call": {
      const { toolCall } = part;
      const head = { id: toolCall.id, name: toolCall.name };
      return [
        { type: "tool_call_start", toolCall: head },
        { type: "tool_call_delta", toolCall: head, delta: toolCall.rawArguments ?? JSON.stringify(toolCall.arguments) },
        { type: "tool_call_end", toolCall },
      ];
    }
    default:
      return [];
  }
}

/** The events of a stream that would give this response. */
export function responseEvents(response: Response): StreamEvent[] {
  const { id, provider, model, warnings, message } = response;
  const start: StreamEvent = { type: "stream_start", id, provider, model, warnings };
  return [
    start,
    ...message.content.flatMap((part, index) => partEvents(part, `${id}:${index}`)),
    finishEvent(response),
  ];
}
