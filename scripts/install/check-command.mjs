// What an installed `attractor` must be able to do. Each of these needs a file or an addon from outside the bundle.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { served } from "../../test/served.mjs";
import { folderWith, outputOf, start, withProvider } from "./scratch.mjs";

const MODEL = ["--model", "claude-haiku-4-5", "--permissions", "full"];
const call = (name, input) => ({ toolCalls: [{ name, arguments: input }] });

export async function checkCommand(attractor) {
  await checkReadyMade(attractor);
  await checkAgent(attractor);
  await checkServer(attractor);
  assert.match(await outputOf(attractor, ["graph", "research-report"], folderWith()), /<svg/);
}

async function checkReadyMade(attractor) {
  const cwd = folderWith({ "greeting.txt": "hullo\n" });
  const replies = [
    call("write_file", { file_path: "greeting.txt", content: "hello\n" }),
    { text: "The greeting was misspelt.", ...call("report_outcome", { outcome: "success" }) },
    call("report_verdict", { verdict: "pass", reasons: "It mends the spelling." }),
  ];
  const args = ["run", "fix-tests", "--var", "test=grep hello greeting.txt", "--json", ...MODEL];
  const events = await withProvider(replies, (env) => outputOf(attractor, args, cwd, env));
  const { status, path } = JSON.parse(events.trim().split("\n").at(-1));
  assert.deepEqual({ status, path }, { status: "success", path: ["start", "test", "fix", "test", "exit"] });
  assert.equal(readFileSync(join(cwd, "greeting.txt"), "utf8"), "hello\n");
}

async function checkAgent(attractor) {
  const cwd = folderWith({ "a.py": "def greet():\n    pass\n" });
  const repeatResult = ({ request }) => request.messages.at(-1).content[0].toolResult.content;
  const script = (context) => (context.n === 0 ? call("analyze_code", { file_path: "a.py" }) : repeatResult(context));
  const args = ["agent", "-p", "What does a.py define?", ...MODEL];
  assert.match(await withProvider(script, (env) => outputOf(attractor, args, cwd, env)), /greet/);
}

async function checkServer(attractor) {
  const token = "a-token-for-this-check";
  const child = start(attractor, ["serve", "--port", "0"], folderWith(), { ATTRACTOR_TOKEN: token });
  const server = await served(child, token);
  try {
    const get = async (path) => (await server.send(path)).text();
    const [, script] = /<script[^>]* src="(.+?)"/.exec(await get("/")) ?? assert.fail("There is no dashboard.");
    assert.ok((await get(script)).includes("Pipeline graph"), "The script of the dashboard is missing.");
    assert.deepEqual(JSON.parse(await get("/pipelines")).runs, []);
  } finally {
    await server.stop("SIGTERM");
  }
}
