import { EventEmitter, on } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { Claim } from "@attractor/store";
import type { Diagnostic } from "../language/text/diagnostic.js";
import type { RunEvent, RunResult } from "../record/events.js";
import { type Host, openHost } from "./host.js";
import { keepAwake } from "./keep-awake.js";
import { notify } from "./notify.js";
import type { ResumeOptions } from "./options.js";
import { type Analysis, type RunParts, RunScope } from "./run-scope.js";
import { runToEnd } from "./run-to-end.js";

/** A run that this process is running. */
export interface Run {
  readonly id: string;
  readonly runDir: string;
  /** The pipeline's warnings. */
  readonly diagnostics: readonly Diagnostic[];
  /** Resolves when the run has ended, paused or been cancelled, and its commands have stopped. */
  readonly result: Promise<RunResult>;
  /** Its events from now on. Call it before waiting for anything else, and it has them from the first. */
  events(): AsyncIterableIterator<RunEvent>;
  /** Stops the run, which can then be resumed. */
  cancel(): void;
}

/** A run as it is found when it is started, resumed or forked. */
export interface RunToOpen extends Pick<RunParts, "journal" | "pipeline" | "settings"> {
  readonly diagnostics: readonly Diagnostic[];
  /** Announces the run. If it returns a result, the run had ended before and there is nothing to do. */
  announce(run: RunScope): RunResult | undefined;
}

/** Keeps a claim until the run stops. */
export type Hold = (claim: Claim) => void;

/** Runs a run in this process, from a start, resume or fork to the next end. */
export async function openRun(
  analysis: Analysis,
  options: ResumeOptions,
  open: (host: Host, hold: Hold) => Promise<RunToOpen>,
): Promise<Run> {
  const host = await openHost(options);
  const claims: Claim[] = [];
  const releaseClaims = (): void => {
    for (const claim of claims.splice(0)) claim.release();
  };
  const close = (): void => {
    releaseClaims();
    host.close();
  };
  try {
    const opening = await open(host, (claim) => claims.push(claim));
    const emitter = new EventEmitter();
    const listener = (event: RunEvent): void => {
      emitter.emit("event", event);
      options.onEvent?.(event);
    };
    const run = new RunScope({ ...opening, host, analysis, listener });
    leaveAnswers(run, options.answers);
    let over = false;
    const result = announceAndRun(run, opening, releaseClaims).finally(() => {
      over = true;
      close();
      emitter.emit("end");
    });
    return {
      id: run.id,
      runDir: run.settings.runDir,
      diagnostics: opening.diagnostics,
      result,
      events: () => eventsFrom(over ? [] : on(emitter, "event", { close: ["end"] }), result),
      cancel: () => cancel(run),
    };
  } catch (error) {
    close();
    throw error;
  }
}

async function announceAndRun(run: RunScope, opening: RunToOpen, releaseClaims: () => void): Promise<RunResult> {
  // The caller gets its turn to subscribe before the first event.
  await setImmediate();
  const earlier = opening.announce(run);
  const result = earlier ?? (await runCancellably(run));
  releaseClaims();
  if (!earlier && result.status !== "cancelled") await notify(run, result);
  run.emit({ type: "run_ended", ...result });
  return result;
}

async function runCancellably(run: RunScope): Promise<RunResult> {
  const { signal, env, owner } = run.services;
  const onAbort = (): void => (owner === undefined ? cancel(run) : run.halt({ status: "suspended" }));
  if (signal?.aborted) onAbort();
  signal?.addEventListener("abort", onAbort);
  const letSleep = run.services.keepAwake && !run.settings.simulate ? keepAwake(env) : undefined;
  const stopWatching = run.inbox.watch(() => {
    for (const message of run.inbox.pending("cancel")) {
      run.inbox.discard(message);
      run.halt({ status: "cancelled", reason: "It was cancelled." });
    }
  }, run.abandon);
  try {
    return await runToEnd(run);
  } finally {
    stopWatching();
    letSleep?.();
    signal?.removeEventListener("abort", onAbort);
  }
}

function cancel(run: RunScope): void {
  run.halt({ status: "cancelled", reason: "It was interrupted." });
}

/** Answers that are given again replace those that a node had. A request to cancel was meant for an earlier owner. */
function leaveAnswers({ inbox }: RunScope, answers: ResumeOptions["answers"] = {}): void {
  const replaced = inbox.pending("answer").filter(({ node }) => Object.hasOwn(answers, node));
  for (const message of [...replaced, ...inbox.pending("cancel")]) inbox.discard(message);
  for (const [node, values] of Object.entries(answers)) {
    for (const value of [values].flat()) inbox.send({ type: "answer", node, value });
  }
}

async function* eventsFrom(
  calls: AsyncIterable<RunEvent[]> | RunEvent[][],
  result: Promise<RunResult>,
): AsyncGenerator<RunEvent> {
  for await (const events of calls) yield* events;
  await result;
}
