import { Message, type ToolCall } from "@attractor/llm";
import type { JournalEntry } from "@attractor/store";
import type { SessionEvent, SessionEventBody } from "../events/session-event.js";
import type { SessionRecord } from "../journal/records.js";

/**
 * Turns a session's records back into events, for a process that is not the one running it. Feed it the entries in
 * order. Replies come whole, with no deltas, and a call's output is what the model was told.
 */
export function storedEventReader(sessionId: string): (entry: JournalEntry<SessionRecord>) => SessionEvent[] {
  let calls: readonly ToolCall[] = [];
  const startedAt = new Map<number, number>();

  function bodiesOf({ record, at }: JournalEntry<SessionRecord>): SessionEventBody[] {
    const call = "call" in record ? calls[record.call] : undefined;
    switch (record.type) {
      case "input":
        return [{ type: "user_input", text: record.text }];
      case "delivered":
        return record.queue === "steering" ? [{ type: "steering_injected", text: record.text }] : [];
      case "reply":
        calls = Message.toolCalls(record.message);
        startedAt.clear();
        return [
          { type: "spend", model: record.model, spend: record.spend },
          { type: "assistant_text_end", text: Message.text(record.message) },
        ];
      case "spent":
        return [{ type: "spend", model: record.model, spend: record.spend }];
      case "call_started":
        startedAt.set(record.call, at);
        return call ? [startOf(call)] : [];
      case "call_ended": {
        const { content: output, isError } = record;
        const durationMs = at - (startedAt.get(record.call) ?? at);
        if (!call) return [];
        // A call with no effects has no record of its start.
        const start = startedAt.has(record.call) ? [] : [startOf(call)];
        return [...start, { type: "tool_call_end", callId: call.id, name: call.name, output, isError, durationMs }];
      }
      default:
        return [];
    }
  }

  return (entry) => bodiesOf(entry).map((body) => ({ ...body, sessionId, timestamp: entry.at }));
}

function startOf(call: ToolCall): SessionEventBody {
  return { type: "tool_call_start", callId: call.id, name: call.name, arguments: call.arguments };
}
