import { type CallState, type Round, unansweredCalls } from "../journal/round.js";
import { answerAbandonedCalls, answerNotRun } from "./answer-call.js";
import type { LoopContext } from "./loop-context.js";
import { runCall } from "./run-call.js";

const CUT_OFF = "It changed nothing. Do the work in smaller pieces: write a short file first, then add to it.";

/** Gives each call of a reply its result. Neighbouring reads overlap; any other call runs alone, in the order given. */
export async function runCalls(round: Round, context: LoopContext): Promise<void> {
  // What follows an interrupted call may depend on it, so the model must see that result first.
  if (round.calls.some(({ started, result }) => (result ? result.outcome === "interrupted" : started))) {
    return answerAbandonedCalls(round, context);
  }
  for (const batch of batchesOf(unansweredCalls(round), context)) {
    context.signal.throwIfAborted();
    // Every call settles before an error leaves here, so that none writes to the journal after the turn.
    const outcomes = await Promise.allSettled(batch.map((call) => dispatch(call, round, context)));
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  }
}

function batchesOf(calls: readonly CallState[], { profile, registry }: LoopContext): CallState[][] {
  const overlaps = ({ call }: CallState): boolean =>
    profile.parallelToolCalls && registry.get(call.name)?.risk === "read";
  const batches: CallState[][] = [];
  for (const call of calls) {
    const last = batches.at(-1);
    if (last?.[0] && overlaps(last[0]) && overlaps(call)) last.push(call);
    else batches.push([call]);
  }
  return batches;
}

async function dispatch(state: CallState, round: Round, context: LoopContext): Promise<void> {
  const obstacle = obstacleTo(state, round);
  if (obstacle) return answerNotRun(state, obstacle, context);
  const prepared = context.registry.prepare(state.call.name, state.call.arguments);
  return prepared.ok ? runCall(state, prepared.invocation, context) : answerNotRun(state, prepared.error, context);
}

function obstacleTo({ call, index }: CallState, { reply, calls }: Round): string | undefined {
  if (reply.finishReason === "content_filter") return "This call never started: its reply was stopped by a filter.";
  // Its arguments may parse and still lack their end.
  if (reply.finishReason === "length" && index === calls.length - 1) {
    return `This call was cut off by the output limit, and did not run. ${CUT_OFF}`;
  }
  return (
    call.argumentsError && `This call was malformed or cut off, and did not run. ${call.argumentsError}\n${CUT_OFF}`
  );
}
