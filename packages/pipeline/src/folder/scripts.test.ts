import { expect, it } from "vitest";
import { createScratch, tool } from "../../test/scratch.js";

it("runs a script as it was at the start, also in a fork", async () => {
  const scratch = await createScratch({ "checks/gate.sh": "#!/bin/sh\nexit 3" });
  const gate = tool("gate", '"$ATTRACTOR_SCRIPTS/checks/gate.sh"');
  const run = await scratch.run(
    `scripts="checks/gate.sh" ${tool("cheat", "echo true > checks/gate.sh")} ${gate} start -> cheat -> gate -> exit`,
    { snapshots: true },
  );
  expect(run.reason).toContain("status 3");
  expect((await scratch.fork(run, { from: "gate" })).reason).toContain("status 3");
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
