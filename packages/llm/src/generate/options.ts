import type { Client } from "../client/client.js";
import type { InvalidToolCallError } from "../errors/errors.js";
import type { ToolCall } from "../model/content.js";
import type { Message, Role } from "../model/message.js";
import type { CallOptions, ModelReference, Request } from "../model/request.js";
import type { RetryPolicy } from "../retry/retry.js";
import type { StepResult } from "./results.js";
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
