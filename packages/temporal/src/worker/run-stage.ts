import { mkdir } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { addSpend } from "@attractor/agent/internal";
import { listPaths } from "@attractor/pipeline/internal";
import { type Attempted, openReplica, RESULTS_FILE_KEY, type RunReplica } from "@attractor/pipeline/internal/driver";
import type { StageOrder } from "@attractor/pipeline/internal/engine";
import type { SavedFiles } from "../git/checkpoint.js";
import { CheckpointChain, Superseded } from "../git/checkpoint-chain.js";
import { readRunJournal } from "../git/journal-pages.js";
import { checkpointRef, workspaceRef } from "../git/refs.js";
import { ifRemoteError, Refusal, type Remote, RemoteError, type RetryWindow } from "../git/remote.js";
import {
  type Heartbeat,
  memoOf,
  type PendingSteering,
  type RunLocation,
  STEERING_QUERY,
  type StageJob,
  type StageReport,
  type Steering,
  WORKFLOW_ID_PREFIX,
} from "../protocol.js";
import { ActivityFolder, type WorkerContext } from "./activity-folder.js";
import { Checkout } from "./checkout.js";
import { RunFolderPaths } from "./run-folder-paths.js";
import { type Progress, readSavedStage, StageSaver, type StageSaverOptions } from "./stage-saver.js";
import { RemoteWorkspace } from "./workspaces.js";

/** Paid work is worth a long wait for a remote that is down. */
const PUSH_RETRY_MS = 15 * 60_000;
const STEERING_POLL_MS = 1000;
const DEFAULT_MAX_IGNORED_BYTES = 20_000_000;

/** A stage has waited in vain for the remote to take its work. Another try would only pay for that work again. */
class Unsaved extends Error {
  override readonly name = "Unsaved";
}

/** Temporal's side of an activity. */
export interface ActivityContext {
  /** From 1. A higher one means that a worker before this one failed, died or was stopped. */
  readonly attempt: number;
  readonly signal: AbortSignal;
  beat(heartbeat: Heartbeat): void;
}

/** Runs one stage from its last checkpoint, and pushes its files and its report in one step. */
export async function runStage(worker: WorkerContext, job: StageJob, activity: ActivityContext): Promise<StageReport> {
  const { attempt, signal } = activity;
  const remote = await worker.remotes.of(job.run);
  const { repository } = remote;
  const chain = new CheckpointChain(remote, await remote.fetch(job.run.id, signal), { ...job, attempt });
  await chain.resend(job.serial);
  const { pending, report, undelivered } = await readSavedStage(repository, chain, job);
  if (report) return report;
  // The worker before may be only late. It is shut out before anything is done twice.
  if (attempt > 1) await chain.add({ subject: "Take over", state: {} }, { ms: 0 });
  const journal = await readRunJournal(repository, chain.heads, job);
  return ActivityFolder.with(worker, `${job.run.id}-${job.cursor}`, repository, (scratch) =>
    new StageAttempt({ worker, scratch, repository, chain, job, attempt, journal, pending }, remote, activity).run(
      undelivered,
    ),
  ).catch((error: unknown) => {
    throw error instanceof RemoteError && !signal.aborted ? new Unsaved(error.message, { cause: error }) : error;
  });
}

/**
 * Fetches steering messages until the signal aborts, since Temporal has no way to send anything to an activity. The
 * workflow is asked only when its memo shows that it has dealt with another request.
 */
async function pollSteering(
  { temporal }: WorkerContext,
  run: RunLocation,
  deliver: (messages: readonly Steering[]) => void,
  signal: AbortSignal,
): Promise<void> {
  const workflow = temporal.workflow.getHandle(WORKFLOW_ID_PREFIX + run.id);
  let seen: string | undefined;
  const poll = async (): Promise<void> => {
    await sleep(STEERING_POLL_MS, undefined, { signal });
    const latest = memoOf((await workflow.describe()).memo)?.receipts.at(-1)?.id;
    if (latest === seen) return;
    const { steering = [] } = await workflow.query<PendingSteering>(STEERING_QUERY);
    if (!signal.aborted) deliver(steering);
    seen = latest;
  };
  // The workflow keeps a message until it is heard, so a poll that fails loses nothing.
  while (!signal.aborted) await Promise.allSettled([temporal.withDeadline(Date.now() + 10 * STEERING_POLL_MS, poll)]);
}

class StageAttempt {
  readonly #options: StageSaverOptions;
  readonly #remote: Remote;
  readonly #activity: ActivityContext;
  readonly #saver: StageSaver;
  readonly #paths: RunFolderPaths;
  /** Aborts, with the error, when the attempt can no longer be saved. */
  readonly #lost = new AbortController();
  /** The isolated branches that the stage has merged or dropped. */
  readonly #released = new Set<string>();
  #saving: Promise<void> = Promise.resolve();
  #checkout: Checkout | undefined;

  constructor(options: StageSaverOptions, remote: Remote, activity: ActivityContext) {
    this.#options = options;
    this.#remote = remote;
    this.#activity = activity;
    this.#saver = new StageSaver(options);
    this.#paths = new RunFolderPaths(options.scratch.runDir, options.journal);
  }

  /** With the outcome of an earlier attempt, all that is left to do is to deliver its files. */
  async run(undelivered: Attempted | undefined): Promise<StageReport> {
    const { worker, scratch, repository, chain, job, journal } = this.#options;
    const saver = this.#saver;
    const changes = new Map<string, { base: string; head: string }>();
    const answered = [...chain.heads.checkpoints.values()].flatMap((checkpoint) => checkpoint.answered);
    const run = { runId: job.run.id, entries: [...this.#paths.localize(journal), ...saver.pending] };
    const replica: RunReplica = await openReplica({
      ...scratch.replicaOptions(run, { chosenModels: job.chosenModels }, answered),
      branches: {
        changes,
        place: `${job.run.remote}, under ${workspaceRef(job.run.id, "*")}`,
        release: (cursor) => void this.#released.add(cursor),
        writeIgnored: (cursor, to) => workspace.writeIgnored(chain.heads, cursor, replica.settings.remote?.folder, to),
      },
      timeIsUp: job.timeIsUp,
      spentElsewhere: () => saver.spentElsewhere,
      onRecord: (record) => saver.addRecord(this.#paths.recordForJournal(record)),
      save: () => this.#saveInOrder(replica, order),
    });
    const order = replica.order(job.serial);
    const workspace: RemoteWorkspace = new RemoteWorkspace(repository, job.run, order);
    await this.#paths.restore(repository, chain.heads, replica.valueFor(order, RESULTS_FILE_KEY));
    await saver.restore(replica.sessionOf(order));
    await this.#checkOut(replica, order, workspace);
    const copies = await workspace.branches(
      chain.heads,
      replica.copiesFor(order),
      replica.settings.remote?.folder ?? "",
    );
    for (const [copy, change] of copies) changes.set(copy, change);
    if (this.#activity.attempt > 1) this.#warn(order, "Its worker was lost, so it goes on from its last checkpoint.");

    const tell = (status: string): void => worker.onStage?.({ runId: job.run.id, node: order.node, status });
    tell("started");
    let status = "interrupted";
    try {
      const done = undelivered ?? (await this.#attempt(replica, order));
      const report = await this.#finish(replica, order, workspace, done);
      status = report.event.type === "stage_finished" ? report.event.outcome.status : "paused";
      return report;
    } finally {
      tell(status);
    }
  }

  async #checkOut({ pipeline, settings }: RunReplica, order: StageOrder, workspace: RemoteWorkspace): Promise<void> {
    const { worker, scratch, repository, chain, job } = this.#options;
    if (!settings.simulate && pipeline.nodes.get(order.node)?.type !== "wait.human") {
      const { env, maxIgnoredBytes = DEFAULT_MAX_IGNORED_BYTES } = worker;
      const { top, snapshotFolder } = scratch;
      this.#checkout = new Checkout(
        { repository, top, snapshotFolder, env, maxIgnoredBytes, branch: workspace.branch, remote: job.run.remote },
        this.#saver.earlier?.files ?? workspace.start(chain.heads),
      );
      await this.#checkout.fill();
    }
    await mkdir(settings.cwd, { recursive: true });
  }

  async #attempt(replica: RunReplica, order: StageOrder): Promise<Attempted> {
    const { signal } = this.#activity;
    const { worker, job } = this.#options;
    const hasAgent = !["tool", "wait.human", "parallel"].includes(replica.pipeline.nodes.get(order.node)?.type ?? "");
    const over = new AbortController();
    if (hasAgent) void pollSteering(worker, job.run, (messages) => this.#saver.deliver("steer", messages), over.signal);
    const attempted = await replica
      .attempt(order, AbortSignal.any([signal, this.#lost.signal]))
      .finally(() => over.abort());
    await Promise.allSettled([this.#saving]);
    this.#lost.signal.throwIfAborted();
    if (attempted) {
      const released = this.#released.size > 0 ? [...this.#released] : undefined;
      return { event: this.#paths.eventForJournal(attempted.event), work: { ...attempted.work, released } };
    }
    await this.#saver.save(this.#progress(replica, `${order.node}: interrupted`), { ms: 0 });
    throw signal.reason;
  }

  /** Subagents and concurrent calls ask at the same time. A save that fails ends the attempt, and is not its outcome. */
  #saveInOrder(replica: RunReplica, order: StageOrder): Promise<void> {
    const { chain, job } = this.#options;
    this.#saving = this.#saving.then(async () => {
      try {
        await this.#saver.save(this.#progress(replica, `${order.node}: at work`), this.#retry, { ifChanged: true });
        this.#activity.beat({ commit: chain.tip?.commit });
        if (job.cursor === "main") return;
        // Other branches spend too. If the remote is down, the next save waits for it.
        const heads = await this.#remote.fetch(job.run.id).catch(ifRemoteError);
        if (!(heads instanceof RemoteError)) chain.heads = heads;
      } catch (error) {
        this.#lost.abort(error);
        throw error;
      }
    });
    return this.#saving;
  }

  async #finish(
    replica: RunReplica,
    order: StageOrder,
    workspace: RemoteWorkspace,
    done: Attempted,
  ): Promise<StageReport> {
    const { worker, chain, job } = this.#options;
    const status = done.event.type === "stage_finished" ? done.event.outcome.status : "paused";
    const landed = order.landing?.step === "land" && status === "success" ? order.landing.id : undefined;
    const subject = worker.masker.mask(`${order.node}: ${landed ?? status}`);
    // What `land_command` writes is thrown away, and so is what a landing that failed has left.
    const keepsFiles = order.landing ? landed !== undefined : status !== "paused";
    const body = `Visit ${order.visit}, attempt ${order.attempt} of run ${job.run.id}.`;
    const isCheck = order.landing?.step === "check" && status !== "paused";
    const checkout = isCheck ? undefined : this.#checkout;
    const files = isCheck
      ? this.#checkout?.asItBegan
      : await checkout?.capture(`${subject}\n\n${body}`, { isLast: true });
    if (checkout?.ignored.withheld.length) {
      const what = `${listPaths(checkout.ignored.withheld)} may hold secrets, which are never pushed`;
      this.#warn(order, `${what}, so later stages will not find them. Make them where they are used.`);
    }
    if (checkout?.ignored.leftOut.length) {
      const what = `What git ignores at ${listPaths(checkout.ignored.leftOut)} is too large to travel`;
      this.#warn(
        order,
        `${what}, so later stages will not find it. Make it where it is used, or raise max_ignored_mb.`,
      );
    }
    for (;;) {
      const delivers = checkout && files && keepsFiles;
      const delivery = delivers ? await workspace.deliver(chain.heads, files, checkout.ignored) : undefined;
      const { commit, updates } = delivery && "commit" in delivery ? delivery : {};
      const { event, work } =
        delivery && "conflicts" in delivery ? this.#overruled(order, done, delivery.conflicts) : done;
      if (event.type === "stage_finished") replica.writeStatus(order, event.outcome);
      const report = this.#reportOf(replica, { event, work: { ...work, commit } });
      const progress = this.#progress(replica, subject, files);
      try {
        if (await this.#saver.save({ ...progress, report, updates }, this.#retry)) return report;
      } catch (error) {
        // A remote's rules are mostly for branches, so it may still take a checkpoint that keeps what was paid for.
        // If it takes nothing at all, this worker keeps that checkpoint.
        if (error instanceof Refusal ? updates?.length : !(error instanceof Superseded)) {
          const undelivered = done.event.type === "stage_finished" ? done : undefined;
          await this.#saver.save({ ...progress, undelivered }, { ms: 0 }).catch(ifRemoteError);
        }
        throw error;
      }
    }
  }

  #overruled({ landing }: StageOrder, { event, work }: Attempted, conflicts: readonly string[]): Attempted {
    const { run, cursor } = this.#options.job;
    const failureReason =
      `its changes conflict with others that were made while it ran: ${listPaths(conflicts)}. ` +
      `They were left out, and are in ${run.remote} at ${checkpointRef(run.id, cursor)}^2`;
    // A landing's `retry` gives its branch the second try.
    const status = landing ? "retry" : "fail";
    return {
      work: { ...work, released: undefined },
      event: event.type === "stage_finished" ? { ...event, outcome: { status, failureReason } } : event,
    };
  }

  #reportOf(replica: RunReplica, attempted: Attempted): StageReport {
    const { job, journal } = this.#options;
    const { pending, usedAnswers, spentElsewhere } = this.#saver;
    const entries = pending.filter(({ record }) => record.type !== "memo");
    const spent = addSpend(spentElsewhere, replica.spentHere);
    return { ...attempted, run: job.run, at: Date.now(), saved: journal.length, entries, usedAnswers, spent };
  }

  #progress(
    { spentHere, answeredProviders: answered, snapshots }: RunReplica,
    subject: string,
    files?: SavedFiles,
  ): Progress {
    return {
      subject,
      spentHere,
      answered,
      snapshots,
      captureFiles: async () => files ?? this.#checkout?.capture(subject),
    };
  }

  get #retry(): RetryWindow {
    const { signal, beat } = this.#activity;
    return { ms: PUSH_RETRY_MS, signal, onTrouble: (trouble) => beat({ trouble }) };
  }

  #warn({ node }: StageOrder, message: string): void {
    this.#saver.addRecord({ type: "remark", remark: { type: "warning", node, message } });
  }
}
