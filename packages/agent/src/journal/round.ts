import { Message, type ToolCall } from "@attractor/llm";
import type { EndingCall } from "../session/turn-result.js";
import type { CallEndedRecord, ReplyRecord } from "./records.js";

/** One call of a reply, and how far it has come. */
export interface CallState {
  readonly index: number;
  readonly call: ToolCall;
  started: boolean;
  result: CallEndedRecord | undefined;
}

/** A reply and its calls. */
export interface Round {
  readonly reply: ReplyRecord;
  readonly calls: readonly CallState[];
}

export function beginRound(reply: ReplyRecord): Round {
  const calls = Message.toolCalls(reply.message);
  return { reply, calls: calls.map((call, index) => ({ index, call, started: false, result: undefined })) };
}

export function unansweredCalls(round: Round | undefined): CallState[] {
  return round?.calls.filter(({ result }) => !result) ?? [];
}

/** The reply and its results, in the order of the calls, whatever order they finished in. */
export function messagesOf({ reply, calls }: Round): Message[] {
  const results = calls.flatMap(({ call, result }) => {
    if (!result) return [];
    const { content, isError, image } = result;
    const picture = image && { imageData: image.data, imageMediaType: image.mediaType };
    return [Message.toolResult({ toolCallId: call.id, content, isError, ...picture })];
  });
  return [reply.message, ...results];
}

/** The call that ends the turn. A reply that was cut off had more to say, so it ends nothing. */
export function endingCall({ reply, calls }: Round): EndingCall | undefined {
  const call = calls.findLast(({ result }) => result?.endsTurn)?.call;
  return call && reply.finishReason !== "length" ? { name: call.name, arguments: call.arguments } : undefined;
}

/** Whether a reply's last call lacks its end. Some servers cut a call off, and report a normal finish. */
export function endsInCutOffCall({ reply, calls }: Round): boolean {
  const last = calls.at(-1);
  return last !== undefined && (reply.finishReason === "length" || last.call.argumentsError !== undefined);
}
