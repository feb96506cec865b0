// Times a stage on each real agent, beside the same prompt through a bare client. The model answers at once.
// Of each, the fastest round counts.
// Usage: pnpm bench agents [rounds] [agent...]
import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { REAL_AGENTS, setUpAgent } from "../../apps/cli/test/real-agents.mjs";
import { startScriptedServer } from "../../packages/llm/dist/testing/index.js";
import { agentsPath, installAgents, runOffline } from "../../scripts/real-agents.mjs";

const TARGET = 1.2;
const CLI = join(import.meta.dirname, "../../apps/cli/dist/attractor.js");
const PROMPT = "Write hi in the file out.";
const PIPELINE = `digraph { start [shape=Mdiamond] exit [shape=Msquare] work [prompt="${PROMPT}"] start -> work -> exit }`;

/** The least that a client can do: start the program, allow all that it asks, and wait for its turn and its end. */
async function bare(name, place) {
  const began = performance.now();
  const [program, ...args] = REAL_AGENTS[name].argv;
  const agent = spawn(program, args, { ...place, stdio: ["pipe", "pipe", "ignore"], detached: true });
  const send = (message) => agent.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const lines = createInterface({ input: agent.stdout })[Symbol.asyncIterator]();
  async function ask(method, params) {
    send({ id: method, method, params });
    for (;;) {
      const message = JSON.parse((await lines.next()).value);
      assert.equal(message.error, undefined);
      if (message.id === method) return message.result;
      if (message.method !== "session/request_permission") continue;
      const { optionId } = message.params.options.find(({ kind }) => kind === "allow_once");
      send({ id: message.id, result: { outcome: { outcome: "selected", optionId } } });
    }
  }
  await ask("initialize", { protocolVersion: 1 });
  const { sessionId } = await ask("session/new", { cwd: place.cwd, mcpServers: [] });
  await ask("session/prompt", { sessionId, prompt: [{ type: "text", text: PROMPT }] });
  process.kill(-agent.pid, "SIGKILL");
  await once(agent, "exit");
  return { bare: performance.now() - began };
}

/** The stage includes its sandbox, its MCP server, its snapshots and its journal. */
async function stage(name, place) {
  const began = performance.now();
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [CLI, "run", "p.dot", "--agent", name, "--json"],
    place,
  );
  const events = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const { durationMs } = events.find(({ type, node }) => type === "stage_completed" && node === "work");
  return { stage: durationMs, command: performance.now() - began };
}

async function compare(name, rounds) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "attractor-bench-")));
  const server = await startScriptedServer(({ request: { tools, messages } }) => {
    if (!tools?.length) return "A title";
    const hasRun = messages.some(({ role }) => role === "tool");
    return hasRun ? "Done.\noutcome=success" : { toolCalls: [REAL_AGENTS[name].shell("echo hi >out")] };
  });
  const cwd = join(home, "project");
  const env = { PATH: `${agentsPath}:${process.env.PATH}`, HOME: home, ...setUpAgent(name, home, server.url) };
  mkdirSync(cwd);
  writeFileSync(join(cwd, "p.dot"), PIPELINE);
  execFileSync("git", ["init", "--quiet"], { cwd, env });

  const samples = [];
  // The first start of an agent is slow, as it sets up its state. That falls on the stage.
  for (const measure of Array.from({ length: rounds }, () => [stage, bare]).flat()) {
    samples.push(await measure(name, { cwd, env }));
    assert.equal(readFileSync(join(cwd, "out"), "utf8"), "hi\n");
    rmSync(join(cwd, "out"));
  }
  await server.close();
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  const fastest = (key) => Math.min(...samples.flatMap((sample) => sample[key] ?? []));
  return {
    "bare client, ms": Math.round(fastest("bare")),
    "stage, ms": Math.round(fastest("stage")),
    ratio: Number((fastest("stage") / fastest("bare")).toFixed(2)),
    [`at most ${TARGET}`]: fastest("stage") <= TARGET * fastest("bare") ? "met" : "missed",
    "whole command, ms": Math.round(fastest("command")),
  };
}

const [first, ...rest] = process.argv.slice(2);
if (first === "offline") {
  const [rounds = "2", ...chosen] = rest;
  const rows = {};
  for (const name of chosen.length > 0 ? chosen : Object.keys(REAL_AGENTS))
    rows[name] = await compare(name, Number(rounds));
  console.table(rows);
} else {
  await installAgents();
  process.exitCode = runOffline(process.execPath, [import.meta.filename, "offline", ...process.argv.slice(2)]);
}
