import { Message, type ToolCall } from "@attractor/llm";
import type { CallEndedRecord, ReplyRecord } from "./records.js";
import type { EndingCall } from "./turn-result.js";

/** One call of a reply, and how far it has come. */
export interface CallState {
  readonly index: number;
  readonly call: ToolCall;
  started: boolean;
  result: CallEndedRecord | undefined;
}

/** One reply of the model, and the tool calls that it makes. A turn is a series of these. */
export interface ToolRound {
  readonly reply: ReplyRecord;
  readonly calls: readonly CallState[];
}

export function beginRound(reply: ReplyRecord): ToolRound {
  const calls = Message.toolCalls(reply.message);
  return { reply, calls: calls.map((call, index) => ({ index, call, started: false, result: undefined })) };
}

export function unansweredCalls(round: ToolRound | undefined): CallState[] {
  return round?.calls.filter(({ result }) => !result) ?? [];
}

/** The reply and its results, in the order of the calls, whatever order they finished in. */
export function messagesOf({ reply, calls }: ToolRound): Message[] {
  const results = calls.flatMap(({ call, result }) => {
    if (!result) return [];
    const { content, isError, image } = result;
    const picture = image && { imageData: image.data, imageMediaType: image.mediaType };
    return [Message.toolResult({ toolCallId: call.id, content, isError, ...picture })];
  });
  return [reply.message, ...results];
}

/** The call that ends the turn. A reply that was cut off had more to say, so it ends nothing. */
export function endingCall({ reply, calls }: ToolRound): EndingCall | undefined {
  const call = calls.findLast(({ result }) => result?.endsTurn)?.call;
  return call && reply.finishReason !== "length" ? { name: call.name, arguments: call.arguments } : undefined;
}

/** Whether a reply's last call lacks its end. Some servers cut a call off, and report a normal finish. */
export function endsInCutOffCall({ reply, calls }: ToolRound): boolean {
  const last = calls.at(-1);
  return last !== undefined && (reply.finishReason === "length" || last.call.argumentsError !== undefined);
}
