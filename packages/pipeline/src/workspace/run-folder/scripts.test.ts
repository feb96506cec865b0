import { expect, it } from "vitest";
import { calls, createScratch, done, tool } from "../../../test/scratch.js";

const GATE = '"$ATTRACTOR_SCRIPTS/checks/gate.sh"';

it("runs a script as it was at the start, also in a fork", async () => {
  const scratch = await createScratch({ "checks/gate.sh": "#!/bin/sh\nexit 3" });
  const gate = tool("gate", GATE);
  const run = await scratch.run(
    `scripts="checks/gate.sh" ${tool("cheat", "echo true > checks/gate.sh")} ${gate} start -> cheat -> gate -> exit`,
    { snapshots: true },
  );
  expect(run.reason).toContain("status 3");
  expect((await scratch.fork(run, { from: "gate" })).reason).toContain("status 3");
});

it.each([
  ["a tool node", `${tool("gate", GATE)} work -> gate -> exit`],
  ["verify_command", `work [verify_command=${JSON.stringify(GATE)}, verify_retries=0] work -> exit`],
])("gives %s its script back after a model has edited the run's own copy", async (_, rest) => {
  const cheat = calls("shell", { command: `echo true > ${GATE}` });
  const scratch = await createScratch({ "checks/gate.sh": "#!/bin/sh\nexit 3" }, [cheat, done()]);
  const run = await scratch.run(`scripts="checks/gate.sh" work [prompt="Work"] start -> work ${rest}`);
  expect(run.reason).toContain("status 3");
});

it.each([
  ["none.sh", /Cannot read none.sh/],
  ["a/../../x.sh", /not in the pipeline's folder/],
])("does not start with the script %s", async (name, message) => {
  await expect((await createScratch()).run(`scripts="${name}" start -> exit`)).rejects.toThrow(message);
});

it("lets `!` free a folder from protect, and a node protect part of it again", async () => {
  const scratch = await createScratch({ a: "", "out/kept": "" });
  const work = tool("work", "echo x | tee a out/kept out/free", 'protect="/out/kept"');
  const { reason } = await scratch.run(`protect="**, !/out" ${work} start -> work -> exit`);
  expect([reason, scratch.read("out/free")]).toEqual([expect.stringContaining("restored: a, out/kept."), "x\n"]);
});
