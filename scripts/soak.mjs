// Kills real runs with SIGKILL at random moments, resumes each until it succeeds, and counts what was lost.
// Usage: pnpm soak [kills]
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sessionFormat } from "../packages/agent/dist/internal.js";
import { startScriptedServer } from "../packages/llm/dist/testing/index.js";
import { listRuns, readRun } from "../packages/pipeline/dist/index.js";
import { Store } from "../packages/store/dist/index.js";
import { root } from "./toolchain.mjs";

const KILLS = Number(process.argv[2] ?? 1000);
const CALLS = 4;
const SURVIVAL_MS = 5000;
/** A length of sleep that names this soak's background children. */
const LINGER = `sleep 600.${process.pid}`;

const ITEMS = 4;
/**
 * Items that run together conflict. A command that was killed runs again in its copy, so it starts from the list as its
 * attempt first found it. An item that landed twice would be in the list twice.
 */
const ADD_ITEM = [
  "found=$ATTRACTOR_STAGE_DIR/list",
  "if [ ! -f $found ]; then cp list $found.new; mv $found.new $found; fi",
  "cp $found list; echo $item >> list; touch item-$item",
].join("; ");

const PIPELINE = `digraph Soak {
  start [shape=Mdiamond] exit [shape=Msquare] fan [shape=component, workspace=merge] join [shape=tripleoctagon]
  node [prompt="Work"] first left right last [fidelity=full]
  node [shape=parallelogram]
  serve [tool_command="echo serve >> $LOG; ${LINGER} & sleep 0.05"]
  check [tool_command="echo check >> $LOG; test -f left.done -a -f right.done", goal_gate=true]
  find [tool_command="seq ${ITEMS}; echo start > list", output_key=items]
  each [shape=component, for_each="context.items", workspace=queue, max_parallel=2, land_command="grep -qx $item list"]
  add [tool_command="${ADD_ITEM}"]
  landed [shape=tripleoctagon]
  start -> first -> serve -> fan
  fan -> {left right}
  {left right} -> join -> check -> find -> each -> add -> landed -> last -> exit
}`;

const scratch = mkdtempSync(join(tmpdir(), "attractor-soak-"));
const [home, cwd, log] = ["home", "work", "log"].map((name) => join(scratch, name));
const store = await Store.open(home);
const counts = { kills: 0, runs: 0, lostReplies: 0, repeatedCalls: 0, survivingProcesses: 0, wrongResults: 0 };
/** The replies of the present run that are known to have been received. */
let received = new Set();

const server = await startScriptedServer(({ request }) => {
  const texts = request.messages.map(({ content }) => content.map(({ text }) => text ?? "").join(""));
  const from = texts.findLastIndex((text) => text.includes("carrying out the stage"));
  const [, stage] = /the stage "(\w+)"/.exec(texts[from]);
  const turn = request.messages.slice(from).filter(({ role }) => role === "assistant").length;
  const name = `${stage}-${turn}`;
  if (received.has(name)) counts.lostReplies++;
  const text = `<${name}>`;
  if (turn === CALLS) return { text, toolCalls: [{ name: "report_outcome", arguments: { outcome: "success" } }] };
  const command = `echo ${name} >> ${log}; touch ${stage}.done; ${LINGER} & sleep 0.02`;
  return { text, toolCalls: [{ name: "shell", arguments: { command } }] };
});

const logLines = () => (existsSync(log) ? readFileSync(log, "utf8").split("\n").filter(Boolean) : []);
const timesRun = (name) => logLines().filter((line) => line === name).length;
const lingering = () =>
  execFileSync("ps", ["-eo", "args"], { encoding: "utf8" })
    .split("\n")
    .filter((line) => line.includes(LINGER));

function hasEachItemOnce() {
  const items = Array.from({ length: ITEMS }, (_, index) => index + 1);
  const lines = readFileSync(join(cwd, "list"), "utf8").trim().split("\n").sort();
  return lines.join() === [...items, "start"].join() && items.every((item) => existsSync(join(cwd, `item-${item}`)));
}

/** Runs the CLI. With `killAfterMs`, kills it that long after its first event, unless it ends first. */
async function sit(args, killAfterMs) {
  const env = { PATH: process.env.PATH, HOME: scratch, ATTRACTOR_HOME: home, LOG: log, ...server.env };
  const child = spawn(process.execPath, [join(root, "apps/cli/dist/attractor.js"), ...args, "--json"], { cwd, env });
  let [errors, timer, began] = [""];
  child.stderr.on("data", (text) => {
    errors += text;
  });
  child.stdout.resume().once("data", () => {
    began = performance.now();
    if (killAfterMs !== undefined) timer = setTimeout(() => child.kill("SIGKILL"), killAfterMs);
  });
  const [status, signal] = await once(child, "close");
  clearTimeout(timer);
  for (const end = Date.now() + SURVIVAL_MS; lingering().length > 0 && Date.now() < end; ) await sleep(20);
  counts.survivingProcesses += lingering().length;
  return { killed: signal === "SIGKILL", status, errors, ms: performance.now() - began };
}

function noteProgress(runId, finishedTools) {
  const sessions = store
    .descendants(sessionFormat, runId)
    .map(({ id }) => [...store.journal(sessionFormat, id).read()]);
  const journaled = Array.from(JSON.stringify(sessions).matchAll(/<(\w+-\d)>/g), ([, name]) => name);
  received = new Set([...journaled, ...logLines()]);
  for (const { node, status } of readRun(store, runId).stages) {
    if (status === "success" && ["serve", "check"].includes(node) && !finishedTools.has(node))
      finishedTools.set(node, timesRun(node));
  }
}

/** Takes one run to its end, and resolves to the length of its last sitting. */
async function soakOneRun(killWithinMs) {
  for (const path of [cwd, log]) rmSync(path, { recursive: true, force: true });
  mkdirSync(cwd);
  writeFileSync(join(cwd, "soak.dot"), PIPELINE);
  received = new Set();
  const finishedTools = new Map();
  const moment = () => (killWithinMs && counts.kills < KILLS ? Math.random() * killWithinMs : undefined);
  let sitting = await sit(
    ["run", "soak.dot", "--model", "claude-haiku-4-5", "--permissions", "full", "--sandbox", "off"],
    moment(),
  );
  const [{ runId }] = listRuns(store, { limit: 1 });
  while (sitting.killed) {
    counts.kills++;
    noteProgress(runId, finishedTools);
    sitting = await sit(["resume", runId], moment());
  }
  const calls = logLines().filter((line) => /-\d$/.test(line));
  counts.repeatedCalls += calls.length - new Set(calls).size;
  for (const [node, times] of finishedTools) counts.repeatedCalls += timesRun(node) - times;
  const path = readRun(store, runId).path.join(" ");
  const isOnPath = /^start first serve fan left right join check find each (add )+landed last exit$/.test(path);
  if (sitting.status !== 0 || !isOnPath || !hasEachItemOnce()) {
    counts.wrongResults++;
    console.error(`Run ${runId} ended with status ${sitting.status} after: ${path}\n${sitting.errors}`);
  }
  counts.runs++;
  return sitting.ms;
}

const unbrokenMs = await soakOneRun();
while (counts.kills < KILLS) {
  await soakOneRun(unbrokenMs / 3);
  if (counts.runs % 10 === 0) console.error(JSON.stringify(counts));
}
await server.close();
store.close();
console.table(counts);
const { lostReplies, repeatedCalls, survivingProcesses, wrongResults } = counts;
if (lostReplies + repeatedCalls + survivingProcesses + wrongResults === 0) rmSync(scratch, { recursive: true });
else {
  console.error(`The runs are in ${home}.`);
  process.exitCode = 1;
}
