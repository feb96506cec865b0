import { mkdirSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Masker } from "@attractor/agent";
import { Client } from "@attractor/llm";
import { Store, StoreError } from "@attractor/store";
import { connect, connectionOptions } from "../client/connection.js";
import { payloadCodec } from "../git/payload-codec.js";
import { Remotes } from "../git/remote.js";
import type { TemporalWorker, WorkerOptions } from "../options.js";
import { DEFAULT_QUEUE } from "../protocol.js";
import { activitiesOf } from "./activities.js";
import type { WorkerContext } from "./activity-folder.js";
import { removeFolder } from "./activity-folder.js";

const DEFAULT_CONCURRENCY = 4;

/** Starts a worker, which runs both the workflow and the stages of one queue. */
export async function startWorker(options: WorkerOptions): Promise<TemporalWorker> {
  const { queue = DEFAULT_QUEUE, concurrency = DEFAULT_CONCURRENCY, namespace, signal } = options;
  mkdirSync(options.home, { recursive: true, mode: 0o700 });
  const store = await Store.open(realpathSync(options.home));
  const closing: (() => unknown)[] = [() => store.close()];
  const close = async (): Promise<void> => {
    for (const step of closing.toReversed()) await step();
  };
  try {
    const context = await openContext(options, store);
    closing.push(() => context.temporal.connection.close());
    // It has a native addon and a bundler, which a client has no use for.
    const { NativeConnection, Worker } = await import("@temporalio/worker");
    const connection = await NativeConnection.connect(connectionOptions(options));
    closing.push(() => connection.close());
    const worker = await Worker.create({
      connection,
      namespace,
      taskQueue: queue,
      activities: activitiesOf(context),
      workflowBundle: { codePath: createRequire(import.meta.url).resolve("#workflow-bundle") },
      dataConverter: { payloadCodecs: [payloadCodec(context.remotes)] },
      maxConcurrentActivityTaskExecutions: concurrency,
      maxConcurrentLocalActivityExecutions: Math.max(concurrency, DEFAULT_CONCURRENCY),
      maxHeartbeatThrottleInterval: "1 second",
      // How long a run waits for a dead worker that had its workflow in memory.
      stickyQueueScheduleToStartTimeout: "3 seconds",
    });
    const done = worker.run().finally(close);
    const stop = (): void => void (worker.getState() === "RUNNING" && worker.shutdown());
    if (signal?.aborted) stop();
    signal?.addEventListener("abort", stop, { once: true });
    return { queue, done };
  } catch (error) {
    await close();
    throw error;
  }
}

async function openContext(options: WorkerOptions, store: Store): Promise<WorkerContext> {
  const { env = process.env, apiKey = "" } = options;
  const client = options.client ?? Client.fromEnv(env);
  const folder = claimFolder(store);
  const stagesFolder = join(folder, "stages");
  await removeFolder(stagesFolder);
  const withoutKeys = Object.entries(env).filter(
    ([name, value]) => !client.keyVariables.includes(name) && (apiKey === "" || value !== apiKey),
  );
  const variables = Object.fromEntries(withoutKeys);
  const keys = Object.fromEntries(client.keyVariables.map((name) => [name, env[name] ?? ""]));
  const secrets = { ...keys, ...options.secrets, TEMPORAL_API_KEY: apiKey };
  const remotes = new Remotes(folder, variables);
  return {
    ...options,
    home: store.home,
    client,
    env: variables,
    stagesFolder,
    foldersInUse: new Set(),
    remotes,
    temporal: await connect(options, remotes),
    secrets,
    masker: new Masker({ variables: env, secrets }),
  };
}

/** Workers that share a home each take a folder of their own, and a restarted one finds what it had fetched. */
function claimFolder(store: Store): string {
  for (let number = 1; ; number++) {
    const name = `worker-${number}`;
    try {
      store.claim(name);
      return join(store.home, "temporal", name);
    } catch (error) {
      if (!(error instanceof StoreError && error.code === "owned")) throw error;
    }
  }
}
