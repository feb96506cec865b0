import type { SDKError } from "../errors/errors.js";
import type { ToolCall } from "./content.js";
import type { FinishReason, Response, Warning } from "./response.js";
import type { Usage } from "./usage.js";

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
