import type { NoticeKind } from "../journal/records.js";
import type { Turn } from "../journal/session-state.js";
import type { LoopContext } from "./loop-context.js";

/** Call markup at the start of a line, or JSON with a name that is the whole reply. Prose may quote either. */
const PRINTED_CALL = [
  /^[ \t]*(?:<tool_call>\s*)?<function=([\w-]+)>/m,
  /^[ \t]*<tool_call>\s*\{\s*"name"\s*:\s*"([\w-]+)"/m,
  /^(?:```\w*\s*)?\{\s*"name"\s*:\s*"([\w-]+)"\s*,\s*"(?:arguments|parameters)".*\}\s*(?:```)?$/s,
];

/**
 * Tells the model if a reply without calls would end the turn with its work undone. Each objection is made once in a
 * turn. False if there is none to make.
 */
export function objectToEnding(turn: Turn, reply: string, { log, registry, emit }: LoopContext): boolean {
  const object = (kind: NoticeKind, text: string): boolean => {
    if (turn.notices.has(kind)) return false;
    log.append({ type: "notice", kind, text });
    return true;
  };

  // The adapters for local servers turn such text into real calls, so this is for what they could not read.
  const printed = PRINTED_CALL.map((pattern) => pattern.exec(reply.trim())?.[1]).find(
    (name) => name && registry.get(name),
  );
  if (printed) {
    const message = "The model wrote a tool call as text, and it was not run. The model may not support tools.";
    emit({ type: "warning", code: "text_tool_call", message });
    const advice = `You wrote a call of ${printed} as text, so nothing ran. Make a real tool call, or give your answer.`;
    return object("text_call", advice);
  }
  if (turn.text === "" && turn.rounds === 0) {
    emit({ type: "warning", code: "empty_reply", message: "The model's reply was empty." });
    return object("empty_reply", "Your reply was empty. Do the task, or say why you cannot.");
  }
  const working = [...log.state.subagents.values()].filter(({ status }) => status === "working");
  const names = working.map(({ agent }) => agent).join(", ");
  return (
    names !== "" && object("subagents", `You have not heard from ${names}. Call wait or close_agent, then finish.`)
  );
}
