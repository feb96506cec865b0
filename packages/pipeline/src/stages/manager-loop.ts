import { unlessAborted } from "@attractor/agent/internal";
import { asText, contextValue } from "../engine/context.js";
import { failure } from "../engine/outcome.js";
import { evaluateCondition } from "../language/conditions/evaluate-condition.js";
import { sleep } from "../record/sleep.js";
import type { StageResult } from "./context/handler.js";
import { resultOfEnd } from "./context/handler.js";
import type { StageContext, WatchedRun } from "./context/stage-context.js";

const WATCHED_RUN_KEY = "stack.child.run_id";

/** Supervises a child pipeline: observes it, steers it with the node's prompt, and ends as it ends. */
export async function runManagerLoop(stage: StageContext): Promise<StageResult> {
  const child = stage.node.manager.autostart ? await startChild(stage) : attach(stage);
  try {
    const result = await supervise(stage, child);
    stage.work = { costUsd: child.history().end?.costUsd };
    if (result.status === "paused") return result;
    return { ...result, output: child.output(), contextUpdates: telemetry(child) };
  } finally {
    await child.release();
  }
}

function startChild({ children, node, expand }: StageContext): Promise<WatchedRun> {
  const given = Object.entries(node.manager.childVariables).map(([name, text]) => [name, expand(text)]);
  return children.startNamed(Object.fromEntries(given));
}

/** With `stack.child_autostart=false`, watches the run that the context names, and leaves it running. */
function attach({ children, context }: StageContext): WatchedRun {
  const reference = asText(context.get(WATCHED_RUN_KEY));
  if (reference !== "") return children.watch(reference);
  throw new Error(`stack.child_autostart is off, so ${WATCHED_RUN_KEY} must name the run to watch`);
}

async function supervise(stage: StageContext, child: WatchedRun): Promise<StageResult> {
  const { maxCycles, pollIntervalMs, actions, stopCondition, steerCooldownMs } = stage.node.manager;
  let steeredAt = Number.NEGATIVE_INFINITY;
  for (let cycle = 0; ; cycle++) {
    const { end } = child.history();
    if (end) return resultOfEnd(end);
    const seen = new Map([...stage.context, ...(actions.includes("observe") ? Object.entries(telemetry(child)) : [])]);
    if (stopCondition && evaluateCondition(stopCondition, (key) => asText(contextValue(seen, key)))) {
      return { status: "success", notes: "its stop condition holds" };
    }
    if (cycle >= maxCycles) return failure(`the child pipeline had not ended after manager.max_cycles (${maxCycles})`);

    const steers = actions.includes("steer") && stage.node.prompt !== "" && Date.now() - steeredAt >= steerCooldownMs;
    if (steers && child.steer(stage.expand(stage.node.prompt))) steeredAt = Date.now();
    await nextCycle(pollIntervalMs, child.finished, stage.signal);
  }
}

async function nextCycle(intervalMs: number, finished: Promise<unknown>, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const over = new AbortController();
  const ready = Promise.race([finished, sleep(Math.max(intervalMs, 1), over.signal)]);
  await unlessAborted(ready, signal).finally(() => over.abort());
}

function telemetry(child: WatchedRun): Record<string, unknown> {
  const { end, path, completed, stages } = child.history();
  const states = { success: "completed", fail: "failed", paused: "paused", cancelled: "cancelled" };
  const own = [...child.context()].filter(([key]) => !/^(graph|internal|stack)\./.test(key));
  return {
    ...Object.fromEntries(own.map(([key, value]) => [`stack.child.context.${key}`, value])),
    [WATCHED_RUN_KEY]: child.id,
    "stack.child.status": end ? states[end.status] : "running",
    "stack.child.outcome": end?.status ?? "",
    "stack.child.current_node": path.at(-1) ?? "",
    "stack.child.completed_count": completed.length,
    "stack.child.retry_count": stages.size - path.length,
  };
}
