// Installs Attractor as a user would, from packed tarballs and from git (the last commit), and runs a pipeline with each.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { serve } from "../apps/web/test/serve.mjs";
import { root, run } from "./toolchain.mjs";

const PIPELINE = `digraph Installed {
  write [prompt="Write greeting.txt"]
  check [shape=parallelogram, tool_command="grep hello greeting.txt", goal_gate=true, retry_target=write]
  start -> write -> check -> exit
}`;

const REPLIES = [
  { toolCalls: [{ name: "write_file", arguments: { file_path: "greeting.txt", content: "hello\n" } }] },
  "Written.",
];

const EMBEDDING = `
  import { drawPipeline, readyMadePipelines, runPipeline } from "@attractor/pipeline";
  const dot = 'digraph { greet [shape=parallelogram, tool_command="echo hello"] start -> greet -> exit }';
  const { status } = await runPipeline(dot);
  console.log(status, (await drawPipeline(dot)).includes("<svg"), (await readyMadePipelines()).length > 0);`;

const SERVING = `
  import { RunService } from "@attractor/server";
  import { startServer } from "@attractor/server/http";
  import { Store } from "@attractor/store";
  const service = new RunService({ store: await Store.open(process.env.HOME), roots: ["."], onError: console.error });
  const { url, token, close } = await startServer({ service, port: 0 });
  const page = await fetch(url, { headers: { authorization: "Bearer " + token } });
  console.log((await page.text()).includes("<title>Attractor"));
  await close();`;

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "attractor-install-")));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

function newFolder(name) {
  mkdirSync(join(scratch, name));
  return join(scratch, name);
}

/** Runs an installed program with a home of its own and none of this machine's keys, and gives its stdout. */
async function runInstalled(program, args, cwd, variables = {}) {
  const env = { PATH: process.env.PATH, HOME: `${cwd}-home`, ...variables };
  mkdirSync(env.HOME, { recursive: true });
  return (await promisify(execFile)(program, args, { cwd, env, timeout: 120_000 })).stdout;
}

async function checkCommand(how, attractor, startScriptedServer) {
  const cwd = newFolder(`work-${how}`);
  writeFileSync(join(cwd, "p.dot"), PIPELINE);
  const server = await startScriptedServer(REPLIES);
  try {
    const flags = ["--json", "--model", "claude-haiku-4-5", "--permissions", "full"];
    const events = await runInstalled(attractor, ["run", "p.dot", ...flags], cwd, server.env);
    const { status, path } = JSON.parse(events.trim().split("\n").at(-1));
    assert.deepEqual({ status, path }, { status: "success", path: ["start", "write", "check", "exit"] });
  } finally {
    await server.close();
  }
  assert.equal(readFileSync(join(cwd, "greeting.txt"), "utf8"), "hello\n");
  assert.match(await runInstalled(attractor, ["graph", "p.dot"], cwd), /<svg/);
  assert.match(await runInstalled(attractor, ["validate", "--strict", "research-report"], cwd), /valid \(/);
  await checkDashboard(attractor, cwd);
  console.log(`Installed from ${how}, attractor ran a pipeline, drew it and served the dashboard.`);
}

async function checkDashboard(cli, cwd) {
  const server = await serve({ cli, cwd, env: { PATH: process.env.PATH, HOME: `${cwd}-home` } });
  try {
    const [, script] = /src="\.(\/assets\/[^"]+\.js)"/.exec(await server.text("/"));
    assert.match(await server.text(script), /Pipeline graph/);
  } finally {
    await server.kill();
  }
}

const npmInstall = (...args) => run("npm", ["install", "--no-audit", "--no-fund", ...args]);

const tarballs = newFolder("tarballs");
const project = newFolder("project");
run(process.execPath, ["scripts/pack.mjs", tarballs]);
writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
writeFileSync(join(project, "testing.js"), 'export * from "@attractor/llm/testing";');
writeFileSync(join(project, "embed.js"), EMBEDDING);
writeFileSync(join(project, "serve.js"), SERVING);
npmInstall("--prefix", project, ...readdirSync(tarballs).map((name) => join(tarballs, name)));

const { startScriptedServer } = await import(pathToFileURL(join(project, "testing.js")));
await checkCommand("tarballs", join(project, "node_modules/.bin/attractor"), startScriptedServer);
assert.equal(await runInstalled(process.execPath, ["embed.js"], project), "success true true\n");
assert.equal(await runInstalled(process.execPath, ["serve.js"], project), "true\n");
console.log("Installed from tarballs, the libraries ran a pipeline, drew it and served the dashboard.");

const prefix = newFolder("global");
npmInstall("--global", "--prefix", prefix, `git+${pathToFileURL(realpathSync(root))}`);
await checkCommand("git", join(prefix, "bin/attractor"), startScriptedServer);
