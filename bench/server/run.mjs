// Loads `attractor serve` on loopback with simulated runs and event subscribers, with stored runs, and with the largest graphs.
// Usage: pnpm bench server [runs] [subscribers] [stored runs], or pnpm bench server health for the graphs alone
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { readRunEvents, runPipeline } from "../../packages/pipeline/dist/index.js";
import { Store } from "../../packages/store/dist/index.js";
import { call, percentile, send, TOKEN, timed } from "./client.mjs";

const ONLY_HEALTH = process.argv[2] === "health";
const [RUNS = 100, SUBSCRIBERS = 500, STORED = 10_000] = ONLY_HEALTH ? [] : process.argv.slice(2).map(Number);
const STAGES = 100;
const IDLE_REQUESTS = 1000;
const GIVE_UP_MS = 10 * 60_000;

const chain = (length) => `digraph { start -> ${Array.from({ length }, (_, n) => `s${n} -> `).join("")} exit }`;
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, n) => make(n)));

const scratch = mkdtempSync(join(tmpdir(), "attractor-bench-"));
const [cwd, home] = [join(scratch, "work"), join(scratch, "home")];
mkdirSync(cwd);
const store = await Store.open(home);
const cli = join(import.meta.dirname, "../../apps/cli/dist/attractor.js");
const server = spawn(process.execPath, [...process.execArgv, cli, "serve", "--port=0", `--concurrency=${RUNS}`], {
  cwd,
  env: {
    PATH: process.env.PATH,
    HOME: scratch,
    ATTRACTOR_HOME: home,
    ATTRACTOR_TOKEN: TOKEN,
    OLLAMA_HOST: "127.0.0.1:0",
  },
  stdio: ["ignore", "pipe", "inherit"],
  timeout: GIVE_UP_MS,
});
const exited = once(server, "exit");

function probe(base, ids, most) {
  const urls = ids.map((id) => `${base}/${id}`);
  const worker = new Worker(new URL("probe.mjs", import.meta.url), { workerData: { urls, most }, execArgv: [] });
  const warm = once(worker, "message");
  const result = (async () => {
    for await (const [message] of on(worker, "message")) {
      if (message !== "warm") return worker.terminate().then(() => message);
    }
  })();
  return { warm, result, stop: () => worker.postMessage("stop") };
}

/** Resolves to the number of events, having checked that their ids go up by one. */
async function subscribe(response) {
  let [count, rest] = [0, ""];
  for await (const chunk of response.setEncoding("utf8")) {
    const frames = (rest + chunk).split("\n\n");
    rest = frames.pop();
    for (const frame of frames) if (frame !== ":") assert(frame.startsWith(`id: ${++count}\n`), "An event was lost.");
  }
  return count;
}

async function storedEvents(id) {
  let count = 0;
  for await (const _ of readRunEvents(store, id)) count++;
  return count;
}

async function underLoad(base) {
  const began = performance.now();
  const ids = await times(RUNS, async () => (await call(base, { dot: chain(STAGES), simulate: true })).id);
  const responses = await times(SUBSCRIBERS, (n) => send(`${base}/${ids[n % RUNS]}/events`));
  const streams = responses.map(subscribe);
  const atOnce = (await call(`${base}?status=running&limit=500`)).runs.length;
  const probing = probe(base, ids, Number.POSITIVE_INFINITY);
  // Only the time for which all the runs are at work counts.
  await Promise.race(streams);
  probing.stop();
  const [received, loaded] = await Promise.all([Promise.all(streams), probing.result]);
  const seconds = (performance.now() - began) / 1000;

  const expected = await times(RUNS, (n) => storedEvents(ids[n]));
  for (const [n, count] of received.entries()) assert.equal(count, expected[n % RUNS], "A stream ended early.");
  for (const id of ids) assert.equal((await call(`${base}/${id}`)).status, "success");
  const idle = await probe(base, ids, IDLE_REQUESTS).result;

  const events = received.reduce((sum, count) => sum + count, 0);
  console.log(`${atOnce} simulated runs of ${STAGES} stages at once, with ${SUBSCRIBERS} subscribers.`);
  console.log(`${events} events arrived in order in ${seconds.toFixed(1)} s, and none was lost.`);
  if (loaded.length === 0) return console.log("The runs ended before a status was timed. Ask for more of them.");
  console.table({ "status, idle": figures(idle), "status, under load": figures(loaded) });
  const ratio = percentile(loaded, 0.99) / percentile(idle, 0.99);
  console.log(`The 99th percentile is ${ratio.toFixed(1)} times the idle server's. The aim is 10 at most.`);
}

/** Times `/health` while the largest graph that can be validated is, and while the largest that can run is started. */
async function whileReading(origin) {
  const group = (letter, count) => `{${Array.from({ length: count }, (_, n) => letter + n).join(" ")}}`;
  const mesh = (side) => `${group("a", side)} -> ${group("b", side)}`;
  const tail = Array.from({ length: 1890 }, (_, n) => `s${n} -> `).join("");
  const largest = `digraph { start -> ${mesh(706)} -> exit }`;
  const runnable = `digraph { start -> g; g [shape=hexagon]; g -> on; on -> ${mesh(53)} -> ${tail} exit }`;
  const refusal = async () => (await send(`${origin}/pipelines`, { dot: largest })).resume().statusCode;
  const loads = {
    idle: () => sleep(3000),
    "validating 499,848 edges": async () =>
      assert.equal((await call(`${origin}/validate`, { dot: largest })).edges, 499_848),
    "refusing to run them": async () => assert.equal(await refusal(), 413),
    "starting 2,000 nodes": async () => {
      const { id } = await call(`${origin}/pipelines`, { dot: runnable, model: "ollama/never-asked" });
      await call(`${origin}/pipelines/${id}/cancel`, {});
    },
  };
  const rows = {};
  for (const [name, load] of Object.entries(loads)) {
    const probing = probe(origin, ["health"], Number.POSITIVE_INFINITY);
    await probing.warm;
    for (const until = performance.now() + 3000; performance.now() < until; ) await load();
    probing.stop();
    const latencies = await probing.result;
    const row = { ...figures(latencies), "longest ms": percentile(latencies, 1) };
    rows[name] = { ...row, "p99 / idle": +(row["p99 ms"] / (rows.idle ?? row)["p99 ms"]).toFixed(1) };
  }
  console.log("/health while pipelines are read. The aim is 10 times idle at most.");
  console.table(rows);
}

/** Copies one real run's journal, which takes a commit each where running them would take minutes. */
async function storeRuns(count) {
  const { runId } = await runPipeline(chain(3), { store, cwd, simulate: true, env: {} });
  const { kind, summary } = store.find(runId);
  const format = { kind, version: 1, summarize: () => summary };
  const records = Array.from(store.journal(format, runId).read(), ({ record }) => record);
  for (let n = 1; n < count; n++) store.create(format, { records });
}

async function withManyStored(base) {
  const rows = {};
  const measure = async (name, query) => {
    const latencies = [];
    while (latencies.length < 100) latencies.push(await timed(`${base}${query}`));
    rows[name] = figures(latencies);
  };
  await measure(`first page of ${RUNS} runs`, "");
  await storeRuns(STORED - RUNS);
  await measure(`first page of ${STORED} runs`, "");
  await measure("last page", `?offset=${Math.max(0, STORED - 50)}`);
  await measure("a status that no run has", "?status=paused");
  console.table(rows);
}

function figures(latencies) {
  return { requests: latencies.length, "median ms": percentile(latencies, 0.5), "p99 ms": percentile(latencies, 0.99) };
}

try {
  const [line] = await once(createInterface(server.stdout), "line");
  const base = `${/http:[^,]+/.exec(line)[0]}/pipelines`;
  console.log(`Node ${process.versions.node}.`);
  if (!ONLY_HEALTH) {
    await underLoad(base);
    await withManyStored(base);
  }
  await whileReading(new URL(base).origin);
} finally {
  server.kill();
  await exited;
  store.close();
  rmSync(scratch, { recursive: true });
}
