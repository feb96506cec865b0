import { join, resolve } from "node:path";
import { RunError, type RunReport, readRun } from "@attractor/pipeline";
import { RunEventReader } from "@attractor/pipeline/internal";
import { Remotes } from "../git/remote.js";
import type { TemporalClientOptions, TemporalRuns } from "../options.js";
import { connect } from "./connection.js";
import { trackRun } from "./find-run.js";
import { sendAnswer } from "./follower.js";
import { type Keep, resumeRun, startRun } from "./open-run.js";
import type { ClientContext, RunTracker } from "./run-tracker.js";

/** Connects to a Temporal server, to start, read and control runs there. It needs no model's key. */
export async function connectTemporal(options: TemporalClientOptions): Promise<TemporalRuns> {
  const home = resolve(options.home);
  const remotes = new Remotes(join(home, "temporal"), options.env ?? process.env);
  const context: ClientContext = { ...options, home, remotes, client: await connect(options, remotes) };
  const kept = new Set<RunTracker>();
  const keep: Keep = (tracker) => {
    kept.add(tracker);
    return tracker;
  };

  async function withRun<T>(reference: string, use: (tracker: RunTracker) => Promise<T>): Promise<T> {
    const tracker = await trackRun(context, reference);
    try {
      return await use(tracker);
    } finally {
      tracker.close();
    }
  }

  return {
    start: (source, runOptions) => startRun(context, keep, source, runOptions),
    resume: async (reference, runOptions = {}) => resumeRun(keep(await trackRun(context, reference)), runOptions),
    read: (reference) =>
      withRun(reference, async (tracker) => {
        await tracker.look();
        const report = await reportOf(tracker);
        await tracker.writeRunFolder();
        return report;
      }),
    answer: (reference, given) =>
      withRun(reference, async (tracker) => {
        await tracker.sync();
        const { question, requestId } = await sendAnswer(tracker, given);
        const { refusal } = (await tracker.receipt(requestId, () => tracker.lacksWorker)) ?? {};
        if (refusal !== undefined) throw new RunError("conflict", refusal);
        return question;
      }),
    cancel: (reference) =>
      withRun(reference, async (tracker) => {
        await tracker.receipt(await tracker.send({ type: "cancel" }), () => tracker.isUnattended);
        const { runId, name, goal, cwd, status, reason, remote, ...report } = await reportOf(tracker);
        const { simulate, startedAt, updatedAt, costUsd, unpricedTokens } = report;
        const figures = { startedAt, updatedAt, costUsd, unpricedTokens };
        return { runId, name, goal, cwd, simulate, status, reason, ...figures, remote };
      }),
    async *events(reference, { follow = false, signal } = {}) {
      const tracker = await trackRun(context, reference);
      try {
        await tracker.sync();
        const reader = new RunEventReader(tracker.mirror.store, tracker.run.id);
        yield* reader.read();
        while (follow && !tracker.isClosed && !(tracker.notice.isStopped && tracker.isMirrored)) {
          await tracker.lookLater(signal);
          signal?.throwIfAborted();
          await tracker.syncIfDue();
          yield* reader.read();
        }
      } finally {
        tracker.close();
      }
    },
    async close() {
      for (const tracker of kept) tracker.close();
      await context.client.connection.close();
    },
  };
}

async function reportOf(tracker: RunTracker): Promise<RunReport> {
  await tracker.sync();
  return readRun(tracker.mirror.store, tracker.run.id);
}
