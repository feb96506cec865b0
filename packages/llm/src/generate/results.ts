import type { ToolCall, ToolResult } from "../model/content.js";
import type { Message } from "../model/message.js";
import type { FinishReason, Response, Warning } from "../model/response.js";
import type { StreamEvent } from "../model/stream-event.js";
import type { Usage } from "../model/usage.js";

/** One call to the model, and the tools that were run for it. */
export interface StepResult {
  text: string;
  reasoning?: string;
  toolCalls: ToolCall[];
  toolResults: ToolResult[];
  finishReason: FinishReason;
  usage: Usage;
  costUsd?: number;
  warnings: Warning[];
  response: Response;
}

/** The last step, with totals. Its `warnings` are those of all the steps. */
export interface GenerateResult extends StepResult {
  /** Of all the steps, and of failed tries that are known to have used tokens. */
  totalUsage: Usage;
  /** Absent if the price of any step is unknown. */
  totalCostUsd?: number;
  steps: StepResult[];
  /** The whole conversation, without `system`. Add to it and pass it back to go on. */
  messages: Message[];
}

/** An event of `stream()`. It has one `stream_start` and one `finish`, and a `step_finish` after each round of tools. */
export type GenerateEvent = StreamEvent | { type: "step_finish"; step: StepResult };
