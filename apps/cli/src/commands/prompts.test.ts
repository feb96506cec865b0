import { startScriptedServer } from "@attractor/llm/testing";
import { expect, it, onTestFinished, vi } from "vitest";
import { createScratch } from "../../test/scratch.js";

const PIPELINE = `digraph T { start [shape=Mdiamond] exit [shape=Msquare]
  a [prompt=Work, verify_command="echo run >> ../../log", verify_criteria="It works", verify_votes=3, sandbox=off]
  g [shape=hexagon, auto_approve_confidence=true] start -> a -> g -> exit }`;
const FILE = ".attractor/prompts/verifier.md";

it("goes on after kill -9 in the middle of a vote, with the replies and the project's prompt that it had", async () => {
  // The run works in `src`, so that the edit of the prompt below is no change to the work that was verified.
  const scratch = createScratch({ "p.dot": PIPELINE, "src/a.txt": "" });
  await scratch.run("prompts", "verifier", "--copy");
  scratch.write(FILE, `OUR OWN\n${scratch.read(FILE)}`);
  await scratch.run("trust");

  const pass = { toolCalls: [{ name: "report_verdict", arguments: { verdict: "pass", reasons: "Met." } }] };
  // The worker, the judge and two of the three voters are answered.
  const server = await startScriptedServer(({ n }) =>
    n === 0 ? "Done.\noutcome=success" : n === 4 ? new Promise(() => {}) : pass,
  );
  onTestFinished(server.close);
  Object.assign(scratch.env, server.env);
  const run = scratch.start([
    "run",
    "p.dot",
    "--cwd=src",
    "--model",
    "claude-haiku-4-5",
    "--permissions",
    "full",
    "--json",
  ]);
  const verdicts = () => run.output.stdout.split('"processing_end"').length - 1;
  await vi.waitUntil(() => verdicts() === 4 && server.requests.length === 5, { timeout: 20_000, interval: 20 });
  run.child.kill("SIGKILL");
  await run.done;

  scratch.write(FILE, "{{changed meanwhile}}");
  const { code, stderr } = await scratch.run("resume", "last");
  expect([code, server.requests.length, scratch.read("../log")]).toEqual([0, 6, "run\n"]);
  expect(JSON.stringify(server.requests[5].messages)).toContain("OUR OWN");
  expect(stderr).toMatch(/verified, confidence 0.9 \(checks, judge, vote 3 of 3\).*g passed by itself/s);
  expect((await scratch.run("status", "last")).stdout).toMatch(/confidence 0.9.*passed by itself/s);
});

it("prints a prompt, its copy and where each comes from as JSON", async () => {
  const scratch = createScratch({ ".attractor/prompts/stray.md": "Hello" });
  const [shown, copied] = await Promise.all([
    scratch.run("prompts", "verifier", "--json"),
    scratch.run("prompts", "verifier", "--copy", "--json"),
  ]);
  const file = expect.stringContaining(FILE);
  expect(shown.lines).toEqual([{ name: "verifier", text: scratch.read(FILE) }]);
  expect(copied.lines).toEqual([{ name: "verifier", file, trusted: false }]);
  expect((await scratch.run("prompts", "--json")).lines).toEqual(
    expect.arrayContaining([
      { name: "planner", known: true },
      { name: "stray", known: false, file: expect.stringContaining("stray.md") },
      { name: "verifier", known: true, untrustedFile: file },
    ]),
  );
});
