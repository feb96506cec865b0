import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type GivenAnswer, type LocalRuns, type Question, RunError } from "@attractor/pipeline";
import { checkAnswer, RunReader } from "@attractor/pipeline/internal/driver";
import type { Store } from "@attractor/store";
import {
  type Client,
  ServiceError,
  type WorkflowExecutionDescription,
  WorkflowNotFoundError,
} from "@temporalio/client";
import { readStageFiles, type SavedFiles } from "../git/checkpoint.js";
import { fromLines, furthest, TAIL_FILE } from "../git/journal-pages.js";
import { type Heads, ifRemoteError, type Remote, type Remotes } from "../git/remote.js";
import type { TemporalClientOptions } from "../options.js";
import {
  JOURNAL_QUERY,
  type JournalTail,
  type Memo,
  memoOf,
  REQUEST_SIGNAL,
  type Receipt,
  type RequestBody,
  type RunLocation,
  WORKFLOW_ID_PREFIX,
} from "../protocol.js";
import { heartbeatsOf, idleQueues, isUnattended, noWorker, troubles } from "./delays.js";
import { Mirror } from "./mirror.js";

const QUERY_TIMEOUT_MS = 8000;
const [SHORTEST_POLL_MS, LONGEST_POLL_MS] = [200, 2000];
/** Each update of the mirror is a fetch, which a follower must not ask of the remote at every look. */
const SYNC_INTERVAL_MS = 1500;

/** What a client's commands share. */
export interface ClientContext extends TemporalClientOptions {
  readonly client: Client;
  readonly remotes: Remotes;
  /** A temporary store with the mirror of each run that has been read, and the reader of those. */
  readonly store: Store;
  readonly mirrored: LocalRuns;
}

export const runDirOf = ({ home }: ClientContext, runId: string): string => join(home, "runs", runId);

/** One run, as a client looks at it again and again. */
export class RunTracker {
  readonly run: RunLocation;
  readonly mirror: Mirror;
  readonly #context: ClientContext;
  readonly remote: Remote;
  readonly #warned = new Set<string>();
  #description: WorkflowExecutionDescription;
  #heads: Heads | undefined;
  /** What the server said when the mirror was last brought up to date. */
  #mirrored = "";
  #looks = 0;
  #latestLook = 0;
  #changedAt = Date.now();
  #syncedAt = 0;
  #syncing: Promise<unknown> = Promise.resolve();
  /** The refs from which the run folder was last written. */
  #writtenFrom: Heads | undefined;

  private constructor(
    context: ClientContext,
    description: WorkflowExecutionDescription,
    remote: Remote,
    mirror: Mirror,
  ) {
    this.#context = context;
    this.#description = description;
    this.remote = remote;
    this.mirror = mirror;
    this.run = this.memo.run;
  }

  static async open(context: ClientContext, runId: string): Promise<RunTracker> {
    const description = await context.client.workflow.getHandle(WORKFLOW_ID_PREFIX + runId).describe();
    const remote = await context.remotes.open(memoOf(description.memo)?.run.remote ?? "");
    return new RunTracker(
      context,
      description,
      remote,
      new Mirror(context.store, remote.repository, runId, runDirOf(context, runId)),
    );
  }

  get memo(): Memo {
    const memo = memoOf(this.#description.memo);
    if (!memo) throw new RunError("not_found", `${this.#description.workflowId} is not a run of Attractor's.`);
    return memo;
  }

  /** The run's refs at the last `sync`. */
  get heads(): Heads {
    return this.#heads ?? { commits: new Map(), checkpoints: new Map() };
  }

  /** Temporal's id of the workflow's latest execution. */
  get executionId(): string {
    return this.#description.runId;
  }

  get queue(): string {
    return this.#description.taskQueue;
  }

  /** Whether the workflow is over, so that nothing more will happen. */
  get isClosed(): boolean {
    return !["RUNNING", "CONTINUED_AS_NEW"].includes(this.#description.status.name);
  }

  /** Whether the run stands still for want of a worker. */
  get lacksWorker(): boolean {
    return idleQueues(this.#description).length > 0;
  }

  /** Whether no worker is there even to hear a request. */
  get isUnattended(): boolean {
    return isUnattended(this.#description);
  }

  /** Whether the mirror has all that had happened at the last look. */
  get isMirrored(): boolean {
    return this.#mirrored === this.#signature;
  }

  /** Asks the server how the run stands, and says what holds it up. */
  async look(): Promise<void> {
    const before = this.#signature;
    const look = ++this.#looks;
    const description = await this.#handle.describe();
    // Several readers share a tracker, and a slow answer must not replace a later one.
    if (look < this.#latestLook) return;
    this.#latestLook = look;
    this.#description = description;
    if (this.#signature !== before) this.#changedAt = Date.now();
    for (const queue of idleQueues(this.#description)) this.#warn(noWorker(this.#context.address, queue));
    for (const trouble of troubles(this.#description)) this.#warn(trouble);
  }

  /** Waits, for longer the longer nothing has happened, and looks again. An abort ends the wait early. */
  async lookLater(signal?: AbortSignal): Promise<void> {
    const ms = Math.min(SHORTEST_POLL_MS + (Date.now() - this.#changedAt) / 10, LONGEST_POLL_MS);
    await Promise.allSettled([sleep(ms, undefined, { signal })]);
    await this.look().catch((error: unknown) => {
      if (!(error instanceof ServiceError)) throw error;
      this.#warn(`Temporal at ${this.#context.address} does not answer. The run goes on when it does.`);
    });
  }

  /** Brings the mirror up to the last look. A remote that goes down later on is borne with. */
  sync(): Promise<void> {
    const synced = this.#syncing.then(() => this.#sync());
    this.#syncing = Promise.allSettled([synced]);
    return synced;
  }

  async #sync(): Promise<void> {
    if (this.isMirrored) return;
    const signature = this.#signature;
    const { rest, receipts } = this.memo;
    if (this.#description.status.name === "FAILED" && receipts[0]?.refusal) {
      throw new RunError("not_ready", receipts[0].refusal);
    }
    const told = rest ? undefined : await this.#query();
    const heads = await this.#fetch();
    const { run } = this;
    if (heads.checkpoints.size === 0)
      throw new RunError("not_found", `Run ${run.id} has been deleted from ${run.remote}.`);
    const saved = furthest(heads)?.journalLength ?? 0;
    const [file] = await this.remote.repository.read(rest ? [`${rest.commit}:${TAIL_FILE}`] : []);
    const journal = rest && file ? { run, saved: rest.saved, tail: fromLines(file.content) } : told;
    const fits = journal !== undefined && (journal.saved <= saved || journal.saved <= this.mirror.length);
    await this.mirror.update(heads, fits ? journal : { run, saved, tail: [] });
    this.mirror.setAlive(!this.isClosed);
    this.#syncedAt = Date.now();
    if (fits) this.#mirrored = signature;
  }

  /** The same for a follower: at once if the run has stopped, and otherwise only now and then. */
  async syncIfDue(): Promise<void> {
    if (this.memo.isStopped || this.isClosed || Date.now() - this.#syncedAt >= SYNC_INTERVAL_MS) await this.sync();
  }

  /** Resolves to the request's id. Temporal keeps it until a worker has dealt with it. */
  async send(body: RequestBody): Promise<string> {
    const id = randomUUID();
    await this.#handle.signal(REQUEST_SIGNAL, { ...body, id, run: this.run }).catch((error: unknown) => {
      // The run has just ended, as the next look will show.
      if (!(error instanceof WorkflowNotFoundError)) throw error;
    });
    this.#changedAt = Date.now();
    return id;
  }

  /** Checks an answer against the open questions of the run or a child of it, and sends it. */
  async sendAnswer(runId: string, given: GivenAnswer): Promise<{ question: Question; requestId: string }> {
    const { store } = this.mirror;
    const { question, message } = checkAnswer(store, new RunReader(store, runId), given);
    const { type, ...answer } = message;
    const requestId = await this.send({ type, answer: { ...answer, id: randomUUID() } });
    // Until a stage takes it, the mirror shows the question as answered.
    store.send(this.run.id, message);
    return { question, requestId };
  }

  /** Waits for the workflow to take a request, unless no worker is there, and throws if it refuses. */
  async confirm(requestId: string): Promise<void> {
    const { refusal } = (await this.receipt(requestId, () => this.lacksWorker)) ?? {};
    if (refusal !== undefined) throw new RunError("conflict", refusal);
  }

  /** Throws if the run could go on, but its workflow is over. The mirror must be up to date. */
  refuseIfTerminated(): void {
    const { runId, status } = this.#context.mirrored.listing(this.run.id);
    if (!this.isClosed || status === "success" || status === "fail") return;
    throw new RunError("conflict", `The workflow of run ${runId} was ended for good, from outside Attractor.`);
  }

  receiptOf(requestId: string): Receipt | undefined {
    return this.memo.receipts.find(({ id }) => id === requestId) ?? (this.isClosed ? { id: requestId } : undefined);
  }

  /** Waits for a request to have been dealt with, unless `givesUp` holds first. */
  async receipt(requestId: string, givesUp: () => boolean, signal?: AbortSignal): Promise<Receipt | undefined> {
    await this.look();
    while (!this.receiptOf(requestId) && !givesUp() && !signal?.aborted) await this.lookLater(signal);
    return this.receiptOf(requestId);
  }

  async writeRunFolder(): Promise<void> {
    const heads = this.#heads;
    if (heads && heads !== this.#writtenFrom) await this.mirror.writeRunFolder(heads);
    this.#writtenFrom = heads;
  }

  /** The files of each stage that has had a checkout, by its serial. */
  stageFiles(): Promise<Map<number, SavedFiles>> {
    return readStageFiles(this.remote.repository, this.heads.checkpoints.values());
  }

  get #handle() {
    return this.#context.client.workflow.getHandle(this.#description.workflowId);
  }

  get #signature(): string {
    const { runId, historyLength, status } = this.#description;
    return JSON.stringify([runId, historyLength, status.name, heartbeatsOf(this.#description)]);
  }

  /** The records that only the workflow has. It takes a worker to tell them. */
  async #query(): Promise<JournalTail | undefined> {
    const { client, address } = this.#context;
    const { taskQueue: name } = this.#description;
    const { namespace } = client.options;
    const mustAsk = this.#heads === undefined;
    const queue = mustAsk && (await client.workflowService.describeTaskQueue({ namespace, taskQueue: { name } }));
    if (this.isUnattended || (queue && queue.pollers.length === 0)) {
      this.#warn(noWorker(address, name));
      return undefined;
    }
    const ask = () => this.#handle.query<JournalTail, [number]>(JOURNAL_QUERY, this.mirror.length);
    return client.withDeadline(Date.now() + QUERY_TIMEOUT_MS, ask).catch(() => {
      this.#warn(`No worker on the queue "${name}" has answered, so the run's latest steps may be missing here.`);
      return undefined;
    });
  }

  async #fetch(): Promise<Heads> {
    try {
      await this.remote.ping();
      this.#heads = await this.remote.fetch(this.run.id);
      return this.#heads;
    } catch (error) {
      const { message } = ifRemoteError(error);
      if (!this.#heads) throw new RunError("not_ready", message, { cause: error });
      this.#warn(message);
      return this.#heads;
    }
  }

  #warn(message: string): void {
    if (!this.#warned.has(message)) this.#context.onWarning?.(message);
    this.#warned.add(message);
  }
}
