import type { SessionEvent } from "@attractor/agent";
import type { RunEvent } from "@attractor/pipeline";

const STORED: ReadonlySet<SessionEvent["type"]> = new Set([
  "user_input",
  "steering_injected",
  "spend",
  "assistant_text_end",
  "tool_call_start",
  "tool_call_end",
]);

/** Whether only the process that runs a run ever sees this event. Any other is read from the journal, with its id. */
export function isTransient(event: RunEvent): boolean {
  if (event.type === "child") return isTransient(event.event);
  if (event.type === "agent") return event.event.spawnedBy !== undefined || !STORED.has(event.event.type);
  return event.type === "command_output";
}
