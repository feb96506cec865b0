import { type SDKError, StreamError } from "../errors/errors.js";
import type { ContentPart, ToolCall } from "../model/content.js";
import type { FinishReason, Response, Warning } from "../model/response.js";
import type { Usage } from "../model/usage.js";
import { BatchedStream } from "./batched-stream.js";

/**
 * One step of a streamed reply, tagged by `type`. A stream ends with `finish`, or it throws.
 * If it had begun, an `error` event comes just before the throw.
 */
export type StreamEvent =
  | { type: "stream_start"; id: string; provider: string; model: string; warnings: Warning[] }
  | { type: "text_start"; textId: string }
  | { type: "text_delta"; textId: string; delta: string }
  | { type: "text_end"; textId: string; text: string }
  | { type: "reasoning_start"; reasoningId: string }
  | { type: "reasoning_delta"; reasoningId: string; reasoningDelta: string }
  | { type: "reasoning_end"; reasoningId: string; text: string }
  | { type: "tool_call_start"; toolCall: Pick<ToolCall, "id" | "name"> }
  | { type: "tool_call_delta"; toolCall: Pick<ToolCall, "id" | "name">; delta: string }
  | { type: "tool_call_end"; toolCall: ToolCall }
  | { type: "finish"; finishReason: FinishReason; usage: Usage; response: Response }
  | { type: "error"; error: SDKError }
  | { type: "provider_event"; raw: unknown };

export function finishEvent(response: Response): StreamEvent {
  return { type: "finish", finishReason: response.finishReason, usage: response.usage, response };
}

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

export const unfinishedStream = (): StreamError => new StreamError("The stream ended without a finish event.");

/** Reads a stream to its end, and returns the response that it finished with. */
export async function foldStream(stream: AsyncIterable<StreamEvent>): Promise<Response> {
  let response: Response | undefined;
  for await (const batch of BatchedStream.batchesOf(stream)) {
    for (const event of batch) {
      if (event.type === "error") throw event.error;
      if (event.type === "finish") response = event.response;
    }
  }
  if (!response) throw unfinishedStream();
  return response;
}
