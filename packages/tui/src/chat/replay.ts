import { describeToolCall, type HistoryEntry } from "@attractor/agent";
import { renderMarkdown } from "../render/markdown-stream.js";
import { counted } from "../text/wording.js";
import type { SessionView } from "./session-view.js";
import type { Transcript } from "./transcript.js";

const REPLAYED_ENTRIES = 60;

/** Shows the end of a session that is taken up again. */
export function replay(history: readonly HistoryEntry[], transcript: Transcript, view: SessionView): void {
  const skipped = history.length - REPLAYED_ENTRIES;
  if (skipped > 0) transcript.say("info", `${counted(skipped, "earlier step")} left out. /export writes all of them.`);
  const titles = new Map<string, string>();
  for (const entry of history.slice(-REPLAYED_ENTRIES)) {
    if (entry.type === "user" || (entry.type === "steering" && entry.from === "user")) transcript.echo(entry.text);
    else if (entry.type === "summary") transcript.say("info", "The conversation was summarised here.");
    else if (entry.type === "assistant") {
      transcript.block(renderMarkdown(entry.text, transcript.canvas));
      for (const call of entry.toolCalls) titles.set(call.id, describeToolCall(call.name, call.arguments));
    } else if (entry.type === "tool_results") {
      for (const { callId, name, content, isError } of entry.results) {
        view.showCall({ name, title: titles.get(callId) ?? describeToolCall(name, {}), output: content, isError });
      }
    }
  }
}
