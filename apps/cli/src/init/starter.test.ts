import { startScriptedServer } from "@attractor/llm/testing";
import { expect, it, onTestFinished } from "vitest";
import { createScratch } from "../../test/scratch.js";

const TEST = 'require("node:test")("adds", () => require("node:assert").equal(require("./add")(2, 3), 5));\n';
const MANIFEST = '{"scripts":{"test":"node --test"}}';
const MEND = "echo 'module.exports = (a, b) => a + b;' > add.js";
const call = (name, args) => ({ toolCalls: [{ name, arguments: args }] });

/** Runs the starter with a model that runs one command and claims success, and a judge with one verdict. */
async function runStarter(command, verdict) {
  const files = { "package.json": MANIFEST, "add.js": "module.exports = (a, b) => a - b;\n", "test.js": TEST };
  const scratch = createScratch(files);
  const server = await startScriptedServer(({ request, turn }) => {
    const offers = (tool) => request.tools?.some(({ name }) => name === tool);
    if (offers("report_verdict")) return call("report_verdict", { verdict, reasons: "I read it." });
    if (!offers("shell")) return "A plan.";
    return turn === 0 ? call("shell", { command }) : call("report_outcome", { outcome: "success" });
  });
  onTestFinished(() => server.close());
  await scratch.run("init");
  const { done } = scratch.start(["run", "pipeline.dot", "--model", "claude-haiku-4-5", "--json"], { env: server.env });
  return { ...scratch, end: (await done).lines.at(-1) };
}

it("succeeds when the code is mended and a test is added", async () => {
  const { end } = await runStarter(`${MEND}; cp test.js more.test.js`, "pass");
  expect(end).toMatchObject({ status: "success" });
});

it("is not passed by another test script", async () => {
  const { end, read } = await runStarter("npm pkg set scripts.test=true", "pass");
  expect(end).toMatchObject({ status: "fail", reason: expect.stringContaining("protected files") });
  expect(read("package.json")).toBe(MANIFEST);
});

it("is not passed by tests alone", async () => {
  expect((await runStarter(MEND, "fail")).end).toMatchObject({ status: "paused" });
});
