import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { noSpend } from "@attractor/agent/internal";
import { type PipelineSource, RunError, readRun } from "@attractor/pipeline";
import { planResume, planRun, type RunPlan, type RunRecord } from "@attractor/pipeline/internal/driver";
import { initialState } from "@attractor/pipeline/internal/engine";
import { newId } from "@attractor/store";
import { CheckpointChain } from "../git/checkpoint-chain.js";
import { orNothing } from "../git/git.js";
import { branchOf, checkpointRef, RUN_CURSOR, workspaceRef } from "../git/refs.js";
import { ifRemoteError, type Remote, RemoteError, remoteError } from "../git/remote.js";
import { withoutCredentials } from "../git/remote-url.js";
import type { RemoteResumeOptions, RemoteRun, RemoteRunOptions } from "../options.js";
import {
  type Answer,
  DEFAULT_QUEUE,
  type Memo,
  type Request,
  type RunLocation,
  WORKFLOW_ID_PREFIX,
  WORKFLOW_TYPE,
} from "../protocol.js";
import { pack, type WorkflowState } from "../workflow/state.js";
import { Follower } from "./follower.js";
import { type ClientContext, RunTracker, runDirOf } from "./run-tracker.js";
import { readStartingCommit, type StartingCommit } from "./starting-commit.js";

const DEFAULT_HEARTBEAT_TIMEOUT_MS = 30_000;
const DEFAULT_MAX_HISTORY_EVENTS = 2000;
/** With fewer, an execution could be over before it had run a stage. */
const FEWEST_HISTORY_EVENTS = 20;

/** Keeps a watch until the client is closed. */
export type Keep = (tracker: RunTracker) => RunTracker;

export async function startRun(
  context: ClientContext,
  keep: Keep,
  source: string | PipelineSource,
  options: RemoteRunOptions,
): Promise<RemoteRun> {
  const { address, env = process.env } = context;
  if (!((options.maxHistoryEvents ?? Infinity) >= FEWEST_HISTORY_EVENTS)) {
    throw new RunError("not_ready", `maxHistoryEvents must be ${FEWEST_HISTORY_EVENTS} or more.`);
  }
  const origin = await readStartingCommit(resolve(options.cwd ?? "."), options.remote, env);
  const run = { id: newId(), remote: withoutCredentials(origin.url) };
  const place = { address, url: run.remote, branch: branchOf(run.id), folder: origin.folder };
  const plan = await planRun(source, { ...options, env }, { runDir: runDirOf(context, run.id), remote: place });
  if (run.remote !== origin.url) context.onWarning?.("The remote's credentials stay here. Workers need their own.");

  const remote = await context.remotes.open(origin.url);
  const saved = await publish(remote, origin, run, plan, options.signal).catch((cause: unknown) => {
    throw new RunError("not_ready", ifRemoteError(cause).message, { cause });
  });
  const { settings } = plan;
  const request: Request = {
    type: "open",
    run,
    id: randomUUID(),
    settings,
    changes: false,
    answers: answersOf(options),
  };
  await startWorkflow(context, { ...newState(run, plan, options), saved, requests: [request] }, options);
  const tracker = keep(await RunTracker.open(context, run.id));
  const refusal = await refusalOf(tracker, request.id, options);
  if (refusal) {
    await withdraw(origin, run);
    throw refusal;
  }
  await tracker.sync();
  return remoteRun(new Follower(tracker, "run_started"), request.id, plan);
}

export async function resumeRun(tracker: RunTracker, options: RemoteResumeOptions): Promise<RemoteRun> {
  await tracker.sync();
  const { journal, store } = tracker.mirror;
  const { runId, status } = readRun(store, tracker.run.id);
  if (tracker.isClosed && status !== "success" && status !== "fail") {
    throw new RunError("conflict", `The workflow of run ${runId} was ended for good, from outside Attractor.`);
  }
  const plan = planResume(journal, options);
  const follower = new Follower(tracker, "run_resumed");
  const { settings } = plan;
  const changes = JSON.stringify(settings) !== JSON.stringify(planResume(journal, codeOf(options)).settings);
  const requestId = await tracker.send({ type: "open", settings, changes, answers: answersOf(options) });
  const refusal = await refusalOf(tracker, requestId, options);
  if (refusal) throw refusal;
  return remoteRun(follower, requestId, plan);
}

function codeOf({ handlers, transforms, rules }: RemoteResumeOptions): RemoteResumeOptions {
  return { handlers, transforms, rules };
}

/** Pushes the commit that the run starts from, and the first records of its journal. It resolves to their number. */
async function publish(remote: Remote, origin: StartingCommit, run: RunLocation, plan: RunPlan, signal?: AbortSignal) {
  await remote.ping(signal);
  const push = ["push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--", origin.url];
  await origin.git.text([...push, `${origin.commit}:${workspaceRef(run.id)}`], { signal }).catch((cause: unknown) => {
    throw remoteError(origin.url, "push to", cause);
  });
  const heads = await remote.fetch(run.id, signal);
  const { source, pipeline, settings } = plan;
  const trees = await remote.repository.treesOf([origin.commit], origin.folder);
  const records: RunRecord[] = [
    { type: "run_started", name: pipeline.name, goal: pipeline.goal, source, settings },
    ...trees.map((id) => ({ type: "snapshot", id }) as const),
    ...origin.warnings.map((message) => ({ type: "remark", remark: { type: "warning", message } }) as const),
  ];
  const journal = records.map((record) => ({ at: Date.now(), record }));
  const chain = new CheckpointChain(remote, heads, { run, cursor: RUN_CURSOR, launch: 0, attempt: 0 });
  await chain.add({ subject: "Start", state: {}, journal }, { ms: 2000, signal }).catch(async (error: unknown) => {
    if (error instanceof RemoteError) await withdraw(origin, run);
    throw error;
  });
  return journal.length;
}

/** Takes a run that could not start out of the remote, if the remote lets it. */
async function withdraw({ git, url }: StartingCommit, run: RunLocation): Promise<void> {
  const refs = [workspaceRef(run.id), checkpointRef(run.id, RUN_CURSOR)];
  await orNothing(git.text(["push", "--quiet", "--delete", "--", url, ...refs]));
}

function newState(run: RunLocation, { pipeline, settings }: RunPlan, options: RemoteRunOptions): WorkflowState {
  const { heartbeatTimeoutMs = DEFAULT_HEARTBEAT_TIMEOUT_MS, maxHistoryEvents = DEFAULT_MAX_HISTORY_EVENTS } = options;
  const now = Date.now();
  return {
    ...{ run, pipeline, settings, heartbeatTimeoutMs, maxHistoryEvents, status: "new", engine: initialState() },
    ...{ waits: new Map(), requests: [], receipts: [], answers: [], answered: [], launches: 0, spent: noSpend },
    ...{ saved: 0, tail: [], startedAt: now, lastAt: now, openedAt: now, activeMs: 0 },
  };
}

async function startWorkflow(
  { client }: ClientContext,
  state: WorkflowState,
  options: RemoteRunOptions,
): Promise<void> {
  const { run, startedAt } = state;
  const notice: Memo = { run, startedAt, isStopped: false, receipts: [] };
  await client.workflow.start(WORKFLOW_TYPE, {
    workflowId: WORKFLOW_ID_PREFIX + run.id,
    taskQueue: options.queue ?? DEFAULT_QUEUE,
    args: [pack(state)],
    memo: { notice },
  });
}

/** Waits for the workers' check of what the run needs. */
async function refusalOf(
  tracker: RunTracker,
  requestId: string,
  options: RemoteResumeOptions,
): Promise<RunError | undefined> {
  const { waitForWorker = true, signal } = options;
  const { refusal } = (await tracker.receipt(requestId, () => !waitForWorker && tracker.lacksWorker, signal)) ?? {};
  return refusal === undefined ? undefined : new RunError("not_ready", refusal);
}

function remoteRun(follower: Follower, requestId: string, { diagnostics }: RunPlan): RemoteRun {
  const { opening } = follower;
  follower.await(requestId);
  return { id: opening.runId, diagnostics, opening, follow: (options) => follower.follow(options) };
}

function answersOf({ answers = {} }: RemoteResumeOptions): Answer[] {
  return Object.entries(answers).flatMap(([node, values]) =>
    [values].flat().map((value) => ({ id: randomUUID(), node, value })),
  );
}
