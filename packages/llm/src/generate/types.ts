import type { Client } from "../client/client.js";
import type { InvalidToolCallError } from "../errors/errors.js";
import type { ToolCall, ToolResult } from "../model/content.js";
import type { Message, Role } from "../model/message.js";
import type { CallOptions, ModelReference, Request } from "../model/request.js";
import type { FinishReason, Response, Warning } from "../model/response.js";
import type { Usage } from "../model/usage.js";
import type { RetryPolicy } from "../retry/retry.js";
import type { StreamEvent } from "../streaming/stream-event.js";
import type { Tool, ToolContext } from "./tool.js";

/** Time limits in milliseconds. There are none by default, apart from the adapter's on silence. */
export interface TimeoutConfig {
  /** For everything: all steps, tools and retries. */
  totalMs?: number;
  /** For each call to the model. */
  perStepMs?: number;
}

/** Returns a better call, or nothing, in which case the model is told what was wrong. */
export type RepairToolCall = (
  context: ToolContext & { toolCall: ToolCall; error: InvalidToolCallError },
) => RepairedCall | Promise<RepairedCall>;

type RepairedCall = Pick<ToolCall, "name" | "arguments"> | undefined;

/** What `generate` and `stream` take. */
export interface GenerateOptions extends Omit<Request, "messages" | "tools">, CallOptions {
  /** One user message. Give this or `messages`. */
  prompt?: string;
  /** Content that is a string is one text part. */
  messages?: readonly (Message | { role: Exclude<Role, "tool">; content: string })[];
  system?: string;
  tools?: readonly Tool[];
  /** How many times tools are run and their results sent back. Default 1. */
  maxToolRounds?: number;
  /** Asked after each round of tools. */
  stopWhen?(steps: readonly StepResult[]): boolean | Promise<boolean>;
  repairToolCall?: RepairToolCall;
  /** Called after every step, so that work can be saved before a later step fails. */
  onStepFinish?(step: StepResult): unknown;
  /** Models to go on with, in order, when one fails and its retries are spent. */
  fallbacks?: readonly (string | ModelReference)[];
  /** For each step. Default 2. */
  maxRetries?: number;
  retry?: Omit<RetryPolicy, "abortSignal">;
  /** A number is `totalMs`. */
  timeout?: number | TimeoutConfig;
  /** By default, one made from the environment. */
  client?: Client;
}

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
