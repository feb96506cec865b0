// Runs `attractor agent -p` and pi, each saving its session, against the same scripted server on loopback.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startServer } from "./scripted-server.mjs";

const ROUNDS = 200;
const SAMPLES = Number(process.env.SAMPLES ?? 7);
const MODEL = "claude-haiku-4-5";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
// The newest pi needs Node 22, so Node 20 gets the last one that runs on it.
const piFolder = here(`node_modules/pi-node${Number.parseInt(process.versions.node, 10) >= 22 ? 22 : 20}`);
const pi = JSON.parse(readFileSync(join(piFolder, "package.json"), "utf8"));

const attractor = {
  name: "attractor",
  args: [here("../../apps/cli/dist/attractor.js"), "agent", "-p", "go", "--model", MODEL, "--permissions", "full"],
  read: (path) => ({ name: "read_file", input: { file_path: path } }),
};
const peer = {
  name: `pi ${pi.version}`,
  args: [join(piFolder, pi.bin.pi), "-p", "go", "--provider", "anthropic", "--model", MODEL],
  read: (path) => ({ name: "read", input: { path } }),
};

const root = mkdtempSync(join(tmpdir(), "attractor-bench-"));
const workspace = join(root, "work");
const cleanEnv = { PATH: process.env.PATH, LANG: "C.UTF-8", HOME: root };

function createWorkspace() {
  mkdirSync(workspace);
  for (let file = 0; file < ROUNDS; file++) {
    const lines = Array.from({ length: 30 }, (_, line) => `export const value_${file}_${line} = ${line};\n`);
    writeFileSync(join(workspace, `${file}.js`), lines.join(""));
  }
  const git = (...args) => execFileSync("git", args, { cwd: workspace, env: cleanEnv });
  git("init", "-q", "-b", "main");
  git("add", ".");
  git("-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Add files");
  mkdirSync(join(root, ".pi/agent"), { recursive: true });
}

async function measure({ args }, rounds, callFor) {
  const server = await startServer(rounds, callFor);
  writeFileSync(
    join(root, ".pi/agent/models.json"),
    JSON.stringify({ providers: { anthropic: { baseUrl: server.url } } }),
  );
  const env = {
    ...cleanEnv,
    ANTHROPIC_BASE_URL: server.url,
    ANTHROPIC_API_KEY: "dummy",
    PI_OFFLINE: "1",
    PI_TELEMETRY: "0",
    USAGE_FILE: join(root, "usage.json"),
  };
  const began = performance.now();
  const options = { cwd: workspace, env, stdio: ["ignore", "ignore", "pipe"] };
  const child = spawn(process.execPath, ["--require", here("report-usage.cjs"), ...args], options);
  const [errors, [code]] = await Promise.all([child.stderr.toArray(), once(child, "close")]);
  server.close();
  assert.deepEqual([code, server.seen.requests], [0, rounds + 1], errors.join(""));
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(env.USAGE_FILE, "utf8"));
  const { firstAt, last } = server.seen;
  return { launchMs: firstAt - began, cpuMs: (userCPUTime + systemCPUTime) / 1000, peakMb: maxRSS / 1024, last };
}

async function sample(agent) {
  const idle = await measure(agent, 0);
  const busy = await measure(agent, ROUNDS, (round) => agent.read(`${round}.js`));
  assert.equal(busy.last.match(/value_\d+_29 /g).length, ROUNDS, `${agent.name} did not send every file`);
  return { launch: idle.launchMs, round: (busy.cpuMs - idle.cpuMs) / ROUNDS };
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

try {
  createWorkspace();
  // The first launch fills caches and creates each agent's home.
  for (const agent of [attractor, peer]) await measure(agent, 0);
  const samples = [];
  for (let count = 0; count < SAMPLES; count++) samples.push([await sample(attractor), await sample(peer)]);

  console.log(`Node ${process.versions.node}, median of ${SAMPLES} interleaved runs. The target is a ratio of 0.5.`);
  const row = (field) => {
    const [ours, theirs] = [0, 1].map((side) => median(samples.map((pair) => pair[side][field])));
    return { attractor: +ours.toFixed(1), [peer.name]: +theirs.toFixed(1), ratio: +(ours / theirs).toFixed(2) };
  };
  console.table({ "launch to first request (ms)": row("launch"), "CPU per read_file round (ms)": row("round") });

  const peaks = {};
  for (const megabytes of [1, 100, 1000]) {
    const flood = { name: "shell", input: { command: `yes | head -c ${megabytes}000000` } };
    const { peakMb } = await measure({ args: [...attractor.args, "--sandbox", "off"] }, 1, () => flood);
    peaks[`${megabytes} MB of command output`] = { "peak memory (MB)": Math.round(peakMb) };
  }
  console.table(peaks);
} finally {
  rmSync(root, { recursive: true, force: true });
}
