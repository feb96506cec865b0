// Stores a home as this release writes it: `pnpm record-release NAME`. See specs/store-format.md.
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { startScriptedServer } from "../../../../packages/llm/dist/testing/index.js";
import { fileOf, model } from "./model.mjs";
import { relocate, STORED_ROOT } from "./relocate.mjs";

const PIPELINES = {
  finished: `memory=true vars="name=first"
    first [prompt="Add a line to \${name}.txt.", verify_files="first.txt", verify_criteria="There is a line."]
    check [shape=parallelogram, tool_command="test -s first.txt", goal_gate=true, retry_target=first]
    start -> first -> check -> exit`,
  paused: `first [prompt="Add a line to first.txt."] second [prompt="Add a line to second.txt."]
    ask [shape=hexagon, label="Go on?"]
    start -> first -> ask; ask -> second [label="[Y] Yes"] ask -> exit [label="[N] No"] second -> exit`,
  killed: `fan [shape=component, workspace=merge, max_parallel=1] join [shape=tripleoctagon]
    left [prompt="Add a line to left.txt."] right [prompt="Add a line to right.txt."]
    start -> fan -> {left right} -> join -> exit`,
};

/** The process is killed when it has written one of these, and asks what to do next. */
const LAST_FILES = ["right.txt", "goal.txt", "later.txt"];
const FLAGS = ["--json", "--model", "claude-haiku-4-5", "--permissions", "full", "--sandbox", "off"];

const target = join(import.meta.dirname, process.argv[2] ?? "");
if (existsSync(target)) throw new Error("Give the name of a new folder. A stored home is never written again.");

const root = realpathSync(mkdtempSync(join(tmpdir(), "release-")));
const state = join(root, "state");
let running;
const server = await startScriptedServer(async (context) => {
  const { request } = context;
  if (request.messages.at(-1).role === "tool" && LAST_FILES.includes(fileOf(request))) {
    running.kill("SIGKILL");
    await once(running, "exit");
  }
  return model(context);
});

/** Runs the command in a workspace of this name, and gives the id of its run or session. */
async function attractor(workspace, ...args) {
  const cwd = join(root, workspace);
  mkdirSync(cwd, { recursive: true });
  const env = { PATH: process.env.PATH, HOME: root, ATTRACTOR_HOME: state, ...server.env };
  const cli = join(import.meta.dirname, "../../dist/attractor.js");
  running = spawn(process.execPath, [cli, ...args, ...FLAGS], { cwd, env, stdio: ["ignore", "pipe", "ignore"] });
  const [first] = Buffer.concat(await running.stdout.toArray())
    .toString()
    .split("\n");
  const { runId, sessionId } = JSON.parse(first);
  return runId ?? sessionId;
}

const ids = {};
for (const [name, body] of Object.entries(PIPELINES)) {
  const file = join(root, `${name}.pipeline`);
  writeFileSync(file, `digraph { ${body} }`);
  ids[name] = await attractor(name, "run", file);
  rmSync(file);
}
ids.goal = await attractor("goal", "do", "Write a file", "--yes", "--no-memory");
ids.session = await attractor("session", "agent", "-p", "Add a line to earlier.txt.");
await attractor("session", "resume", ids.session, "-p", "Add a line to later.txt.");
await server.close();

relocate(root, root, STORED_ROOT);
cpSync(root, target, { recursive: true, filter: (path) => !/^locks$|\.db-(wal|shm)$/.test(basename(path)) });
// Git keeps no empty folder, so the test makes them again.
const isEmptyFolder = (path) =>
  statSync(join(target, path)).isDirectory() && readdirSync(join(target, path)).length === 0;
const emptyFolders = readdirSync(target, { recursive: true }).filter(isEmptyFolder);
writeFileSync(join(target, "contents.json"), `${JSON.stringify({ ids, emptyFolders }, null, 2)}\n`);
rmSync(root, { recursive: true });
