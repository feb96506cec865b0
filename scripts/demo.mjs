// `npm start`: runs examples/fix-a-bug on a copy of its project. Arguments go to `attractor run`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { scriptedModel } from "../examples/fix-a-bug/scripted-model.mjs";
import { startScriptedServer } from "../packages/llm/dist/testing/index.js";
import { root } from "./toolchain.mjs";

const NOT_STARTED = 2;

const example = join(root, "examples/fix-a-bug");
const cli = join(root, "apps/cli/dist/attractor.js");
const scratch = mkdtempSync(join(tmpdir(), "attractor-demo-"));
const cwd = join(scratch, "project");
const ATTRACTOR_HOME = join(scratch, "home");
cpSync(join(example, "project"), cwd, { recursive: true });

const given = process.argv.slice(2);
const isReal = given.some((argument) => /^--(force-)?model(=|$)/.test(argument));
const server = isReal ? undefined : await startScriptedServer(scriptedModel);
const { PATH, TERM, LANG, NO_COLOR } = process.env;
const env = server ? { PATH, TERM, LANG, NO_COLOR, HOME: scratch, ...server.env } : process.env;
const flags = server ? ["--model", "scripted", "--provider", "anthropic", "--permissions", "full"] : [];

console.error(`\nA copy of a project with two failing tests is in ${cwd}.`);
if (server) {
  console.error(
    "The model is a scripted one: it costs nothing and always says the same. The tools, files and tests are real.",
  );
  console.error("For a real model: npm start -- --model claude-haiku-4-5\n");
}

async function attractor(...args) {
  const child = spawn(process.execPath, [cli, ...args], { cwd, env: { ...env, ATTRACTOR_HOME }, stdio: "inherit" });
  const [status] = await once(child, "exit");
  return status ?? 1;
}

// Ctrl-C reaches the CLI too, which needs its model's server until it has stopped.
process.on("SIGINT", () => undefined);
process.exitCode = await attractor("run", join(example, "pipeline.dot"), ...flags, ...given);
await server?.close();
if (process.exitCode === 0 && !given.includes("--json")) {
  console.log();
  await attractor("diff");
}
if (process.exitCode !== NOT_STARTED)
  console.error(`\nTo look into this run: alias attractor='ATTRACTOR_HOME=${ATTRACTOR_HOME} node ${cli}'`);
