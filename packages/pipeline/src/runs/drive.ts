import { setImmediate } from "node:timers/promises";
import { isStageStatus, type Outcome } from "../engine/outcome.js";
import type { Command, StageOrder } from "../engine/protocol.js";
import { nodeOf } from "../engine/routes.js";
import { runningOrder } from "../engine/step.js";
import { CheckpointWriter } from "../workspace/run-folder/checkpoint.js";
import { type Executed, type Executor, executeStage } from "./execute-stage.js";
import { HeldQuestions } from "./held-questions.js";
import type { Halt, RunScope } from "./run-scope.js";
import { after, sleep } from "./sleep.js";

interface Attempt {
  readonly stop: AbortController;
  readonly done: Promise<void>;
}

/** The local driver. It does what the engine orders, and tells it what happened, until the run halts. */
export async function drive(run: RunScope, executor: Executor): Promise<Halt> {
  const { ledger } = run;
  const { aroundStage = (_, perform) => perform() } = run.services;
  const attempts = new Set<Attempt & { readonly serial: number }>();
  const checkpoint = new CheckpointWriter(ledger, (node) => run.emit({ type: "checkpoint_saved", node }), run.abandon);
  const held = new HeldQuestions(run, {
    again: (order, { work }) => launch({ ...order, delayMs: 0 }, work.durationMs),
    pause: report,
  });

  function obey(commands: readonly Command[]): void {
    checkpoint.saveSoon();
    for (const command of commands) {
      if (command.type === "end") run.halt(command.ending);
      else if (command.type === "run_stage") launch(command.order);
      else for (const { serial, stop } of attempts) if (serial === command.serial) stop.abort();
    }
  }

  function launch(order: StageOrder, spentMs = 0): void {
    if (run.signal.aborted) return;
    const stop = new AbortController();
    const cancelled = [...attempts].filter((other) => other.stop.signal.aborted);
    const stage = { runId: run.id, type: nodeOf(run.pipeline, order.node).type, signal: stop.signal };
    const done = aroundStage(stage, () => perform(order, spentMs, cancelled, stop.signal))
      .catch((error: unknown) => (stop.signal.aborted && isAbort(error) ? undefined : run.abandon(error)))
      .finally(() => attempts.delete(attempt));
    const attempt = { serial: order.serial, stop, done };
    attempts.add(attempt);
  }

  async function perform(
    order: StageOrder,
    spentMs: number,
    cancelled: readonly Attempt[],
    signal: AbortSignal,
  ): Promise<void> {
    await Promise.all(cancelled.map(({ done }) => done));
    // Stages that never wait must still leave room for timers and signals.
    await (order.delayMs > 0 && !run.settings.simulate ? sleep(order.delayMs, signal) : setImmediate());
    signal.throwIfAborted();
    const executed = await executeStage(run, executor, order, signal);
    if (!executed || !runningOrder(ledger.state, order.serial)) return;
    const whole = { ...executed, work: { ...executed.work, durationMs: spentMs + executed.work.durationMs } };
    if (!held.hold(order, whole)) report(order, whole);
    held.review();
  }

  function report(order: StageOrder, { event, work, files }: Executed): void {
    const commands = ledger.step(event, work);
    if (event.type === "stage_finished") files.writeStatus(settled(run, order, event.outcome));
    obey(commands);
  }

  const stopClock = watchDuration(run);
  try {
    const type = ledger.state.cursors.size === 0 ? "started" : "resumed";
    obey(ledger.step({ type, maxVisits: run.settings.bounds.maxVisits }));
  } catch (error) {
    run.abandon(error);
  }
  const halt = await run.halted;
  stopClock?.();
  held.close();
  for (const { stop } of attempts) stop.abort();
  await Promise.all([...attempts].map(({ done }) => done));
  await run.environments.cleanup();
  checkpoint.saveNow();
  return halt;
}

/** The outcome with the status that the engine gave it: a last `retry` becomes `fail`. */
function settled({ ledger }: RunScope, { serial }: StageOrder, outcome: Outcome): Outcome {
  const status = ledger.history.stages.get(serial)?.status ?? "";
  return isStageStatus(status) ? { ...outcome, status } : outcome;
}

function isAbort(error: unknown): boolean {
  return error instanceof Error && error.name === "AbortError";
}

function watchDuration(run: RunScope): (() => void) | undefined {
  const { maxDurationMs } = run.bounds;
  if (maxDurationMs === undefined) return undefined;
  const reason = `The run has gone on for its max_duration of ${maxDurationMs / 1000} s.`;
  return after(maxDurationMs - run.ledger.history.activeMs, () =>
    run.halt({ status: "paused", pauses: [{ cause: "max_duration", reason }] }),
  );
}
