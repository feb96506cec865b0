// Runs on Temporal's development server: the throughput of stages that only wait, on 1, 2 and 4 workers, and what one
// stage costs beside the local driver. Usage: pnpm bench temporal [STAGES]
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findTemporal, startTemporal } from "../../scripts/temporal-server.mjs";
import { root } from "../../scripts/toolchain.mjs";
import "../../scripts/build-temporal.mjs";

const { runPipeline } = await import("../../packages/pipeline/dist/index.js");
const { connectTemporal } = await import("../../packages/temporal/dist/index.js");

const STAGES = Number(process.argv[2] ?? 32);
const SLOTS = 2;
const WAIT_SECONDS = 3;

const scratch = mkdtempSync(join(tmpdir(), "attractor-bench-"));
const newFolder = () => mkdtempSync(join(scratch, "folder-"));
const cleanEnv = () => ({ PATH: process.env.PATH, HOME: newFolder(), OLLAMA_HOST: "127.0.0.1:0" });
const names = Array.from({ length: STAGES }, (_, n) => `s${n}`);
const tools = (command) => names.map((name) => `${name} [shape=parallelogram, tool_command="${command}"]`).join("\n");
const chain = (command) => `digraph { ${tools(command)} start -> ${names.join(" -> ")} -> exit }`;
const fan = `digraph {
  ${tools(`sleep ${WAIT_SECONDS}`)}
  fan [shape=component, max_parallel=${STAGES}] start -> fan -> {${names.join(" ")}} -> exit
}`;

function newProject() {
  const [cwd, remote] = [newFolder(), newFolder()];
  const git = (...args) => execFileSync("git", args, { cwd, env: cleanEnv() });
  git("init", "--quiet", "--initial-branch=main", "--bare", remote);
  git("init", "--quiet", "--initial-branch=main");
  git("-c", "user.name=b", "-c", "user.email=b@localhost", "commit", "--quiet", "--allow-empty", "--message=First");
  return { cwd, remote };
}

/** The time from the start of the first of the stages to the end of the last, by the run's own events. */
async function timeStages(run) {
  const times = [];
  const { status, reason, runId } = await run(({ node, timestamp }) => names.includes(node) && times.push(timestamp));
  assert.equal(status, "success", reason);
  return { ms: Math.max(...times) - Math.min(...times), runId };
}

const program = await findTemporal();
const { address, stop } = await startTemporal(program, newFolder());
const workers = [];

async function addWorker() {
  const args = [join(root, "apps/cli/dist/attractor.js"), "worker", "--temporal", address, "--concurrency", `${SLOTS}`];
  const worker = spawn(process.execPath, args, {
    cwd: newFolder(),
    env: cleanEnv(),
    stdio: ["ignore", "pipe", "ignore"],
  });
  workers.push(worker);
  await Promise.race([once(worker.stdout, "data"), once(worker, "exit")]);
  assert.equal(worker.exitCode, null, "A worker did not start.");
}

function historyOf(runId) {
  const args = [
    "workflow",
    "describe",
    "--address",
    address,
    "--workflow-id",
    `attractor-${runId}`,
    "--output",
    "json",
  ];
  return JSON.parse(execFileSync(program, args, { env: cleanEnv() })).workflowExecutionInfo;
}

try {
  const runs = await connectTemporal({ address, home: newFolder(), env: cleanEnv() });
  const onWorkers = (dot) => timeStages(async (onEvent) => (await runs.start(dot, newProject())).follow({ onEvent }));
  const locally = (dot) =>
    timeStages((onEvent) => runPipeline(dot, { cwd: newProject().cwd, store: newFolder(), env: cleanEnv(), onEvent }));

  await addWorker();
  const costs = {};
  for (const [name, command] of Object.entries({ "changes nothing": "true", "changes a file": "echo . >> file" })) {
    const [local, remote] = [await locally(chain(command)), await onWorkers(chain(command))];
    const { historyLength, historySizeBytes } = historyOf(remote.runId);
    costs[`a stage that ${name}`] = {
      "local, ms": Math.round(local.ms / STAGES),
      "Temporal, ms": Math.round(remote.ms / STAGES),
      "history events": +(historyLength / STAGES).toFixed(1),
      "history kB": +(historySizeBytes / STAGES / 1000).toFixed(1),
    };
  }

  const rates = new Map();
  for (const count of [1, 2, 4]) {
    await Promise.all(Array.from({ length: count - workers.length }, addWorker));
    rates.set(count, (STAGES * 1000) / (await onWorkers(fan)).ms);
  }
  await runs.close();

  console.log(
    `Node ${process.versions.node}. A chain of ${STAGES} tool stages; the remote is a folder on this machine.`,
  );
  console.table(costs);
  console.log(
    `${STAGES} branches that each wait ${WAIT_SECONDS} s, on workers with ${SLOTS} slots. The target on 4 is 3x.`,
  );
  const rowOf = ([count, rate]) => ({
    workers: count,
    "stages a second": +rate.toFixed(2),
    "times one worker": +(rate / rates.get(1)).toFixed(2),
  });
  console.table([...rates].map(rowOf));
} finally {
  for (const worker of workers) worker.kill("SIGKILL");
  await stop();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
