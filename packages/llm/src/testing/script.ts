import type { SDKError } from "../errors/errors.js";
import type { JsonObject } from "../model/json.js";
import type { Message } from "../model/message.js";
import type { Request } from "../model/request.js";
import type { FinishReason } from "../model/response.js";
import { createUsage, type Usage } from "../model/usage.js";
import type { PlannedReply, ScriptedFailure } from "./wire-formats/wire-format.js";

/** What the scripted model answers. */
export interface ScriptedReply {
  /** A list is streamed piece by piece. */
  text?: string | readonly string[];
  reasoning?: string;
  /** Arguments that are a string are sent as they are, so they can be broken JSON. */
  toolCalls?: readonly { name: string; arguments?: JsonObject | string; id?: string }[];
  /** By default `tool_calls` if there are any, or else `stop`. */
  finishReason?: FinishReason["reason"];
  /** By default 100 tokens in and 10 out. */
  usage?: Partial<Usage>;
  /** Fails the request; or, if the reply also has content, breaks the stream after that content. */
  error?: SDKError | ScriptedFailure;
}

/** The request that a script is to answer. */
export interface ScriptContext {
  /** How many requests came before this one. */
  n: number;
  /** How many assistant messages the request holds. Unlike `n`, it is the same after a restart. */
  turn: number;
  request: Request;
  /** Aborted when the caller gives up. */
  signal: AbortSignal | undefined;
}

/** Replies in order, or a function that makes each one. A string is a reply with only text. */
export type Script =
  | readonly (string | ScriptedReply)[]
  | ((context: ScriptContext) => string | ScriptedReply | Promise<string | ScriptedReply>);

/** Why a provider would refuse this conversation's tool calls, if it would. */
function pairingFault(messages: readonly Message[]): string | undefined {
  const unanswered = new Set<string>();
  for (const message of messages) {
    if (message.role !== "tool" && unanswered.size > 0) break;
    for (const part of message.content) {
      if (part.kind === "tool_call") unanswered.add(part.toolCall.id);
      if (part.kind === "tool_result" && !unanswered.delete(part.toolResult.toolCallId)) {
        return `The tool result ${part.toolResult.toolCallId} answers no call.`;
      }
    }
  }
  const [id] = unanswered;
  return id === undefined ? undefined : `The tool call ${id} is not followed by its result.`;
}

const refusal = (message: string): ScriptedReply => ({ error: { status: 400, message } });

async function replyTo(script: Script, context: ScriptContext): Promise<string | ScriptedReply> {
  const fault = pairingFault(context.request.messages);
  if (fault) return refusal(fault);
  if (typeof script === "function") return script(context);
  return script[context.n] ?? refusal(`The script has ${script.length} replies, and this is request ${context.n + 1}.`);
}

export async function planReply(script: Script, asked: Omit<ScriptContext, "turn">): Promise<PlannedReply> {
  const turn = asked.request.messages.filter(({ role }) => role === "assistant").length;
  const given = await replyTo(script, { ...asked, turn });
  const reply = typeof given === "string" ? { text: given } : given;
  const serial = `${turn}_${asked.n}`;
  const pieces = [reply.text ?? []].flat().filter(Boolean);
  const calls = (reply.toolCalls ?? []).map(({ id, name, arguments: input = {} }, index) => ({
    id: id ?? `call_${serial}_${index}`,
    name,
    argumentText: typeof input === "string" ? input : JSON.stringify(input),
  }));
  return {
    id: `reply_${serial}`,
    pieces,
    reasoning: reply.reasoning,
    calls,
    finishReason: reply.finishReason ?? (calls.length > 0 ? "tool_calls" : "stop"),
    usage: createUsage({ inputTokens: 100, outputTokens: 10, ...reply.usage }),
    error: reply.error,
    hasContent: pieces.length > 0 || calls.length > 0 || reply.reasoning !== undefined,
  };
}
