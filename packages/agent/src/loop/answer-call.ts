import { type CallState, type ToolRound, unansweredCalls } from "../journal/tool-round.js";
import type { LoopContext } from "./loop-context.js";

type Recorder = Pick<LoopContext, "log" | "emit">;

export const INTERRUPTED =
  "This call was interrupted while it ran, and its effects are unknown. Check what it did before you run it again.";
const NEVER_STARTED = "This call never started, because the turn was interrupted. Make it again if it is still needed.";

export function announce({ call: { id, name, arguments: args } }: CallState, { emit }: Recorder): void {
  emit({ type: "tool_call_start", callId: id, name, arguments: args });
}

/** Commits an error result for a call that has been announced, and that does not run now. */
export function answerWithError(state: CallState, reason: string, { log, emit }: Recorder): void {
  const content = reason.toWellFormed();
  const outcome = state.started ? "interrupted" : "not_run";
  log.append({ type: "call_ended", call: state.index, outcome, content, isError: true });
  const { id, name } = state.call;
  emit({ type: "tool_call_end", callId: id, name, output: content, isError: true, durationMs: 0 });
}

export function answerNotRun(state: CallState, reason: string, recorder: Recorder): void {
  announce(state, recorder);
  answerWithError(state, reason, recorder);
}

/** Answers, without running them, the calls that an interruption or a crash left open. */
export function answerAbandonedCalls(round: ToolRound | undefined, recorder: Recorder): void {
  for (const state of unansweredCalls(round))
    answerNotRun(state, state.started ? INTERRUPTED : NEVER_STARTED, recorder);
}
