import { asText, contextValue } from "../engine/context.js";
import { failure } from "../engine/outcome.js";
import { evaluateCondition } from "../language/conditions/evaluate-condition.js";
import { after } from "../runs/sleep.js";
import type { ActiveStage } from "./active-stage.js";
import type { StageResult } from "./handler.js";
import { attach, type Conduct, resultOfEnd, type Supervised, startChild, WATCHED_RUN_KEY } from "./supervised-run.js";

/** Supervises a child pipeline: observes it, steers it with the node's prompt, and ends as it ends. */
export async function runManagerLoop(stage: ActiveStage, conduct: Conduct): Promise<StageResult> {
  const child = stage.node.manager.autostart ? await startChild(stage, conduct) : attach(stage);
  try {
    const result = await supervise(stage, child);
    stage.usage = { costUsd: child.history().end?.costUsd };
    if (result.status === "paused") return result;
    return { ...result, output: child.output(), contextUpdates: telemetry(child) };
  } finally {
    await child.stop();
    for (const message of child.inbox.pending("steer")) {
      if (message.runId === child.id) child.inbox.discard(message);
    }
  }
}

async function supervise(stage: ActiveStage, child: Supervised): Promise<StageResult> {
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

    const unheard = child.inbox.pending("steer").some(({ runId }) => runId === child.id);
    if (
      actions.includes("steer") &&
      stage.node.prompt !== "" &&
      !unheard &&
      Date.now() - steeredAt >= steerCooldownMs
    ) {
      child.inbox.send({ type: "steer", runId: child.id, text: stage.expand(stage.node.prompt) });
      steeredAt = Date.now();
    }
    await nextCycle(pollIntervalMs, child.finished, stage.signal);
  }
}

function nextCycle(intervalMs: number, finished: Promise<unknown>, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const over = new AbortController();
  return new Promise<void>((resolve, reject) => {
    over.signal.addEventListener("abort", after(Math.max(intervalMs, 1), resolve));
    signal.addEventListener("abort", () => reject(signal.reason), { signal: over.signal });
    finished.then(() => resolve(), reject);
  }).finally(() => over.abort());
}

function telemetry(child: Supervised): Record<string, unknown> {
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
