import { expect, it } from "vitest";
import { createScratch } from "../../test/scratch.js";

it("lists the ready-made pipelines, and runs one by name with the project's own test command", async () => {
  const scratch = createScratch({ Makefile: "test:\n", "review.dot": "digraph { start -> exit }" });
  const [listed, run, validated, near, lacking] = await Promise.all([
    scratch.run("pipelines", "--json"),
    scratch.run("run", "fix-tests", "--simulate"),
    scratch.run("validate", "review", "refactor", "--json"),
    scratch.run("graph", "fix-test"),
    scratch.run("run", "competitive-intel", "--var", "company= "),
  ]);
  expect(listed.lines).toHaveLength(11);
  expect(listed.lines[0].inputs[0]).toEqual({ name: "company", description: "The company whose side you are on" });
  expect([run.code, run.stderr]).toEqual([0, expect.stringContaining("`make test`")]);
  expect(validated.lines.map(({ nodes }) => nodes)).toEqual([2, 6]);
  expect([near.code, near.stderr]).toEqual([2, expect.stringContaining("Did you mean `fix-tests`?")]);
  expect([lacking.code, lacking.stderr]).toEqual([2, expect.stringMatching(/--var company=.*\n.*--var competitors=/)]);
});

it("copies one so that its scenarios pass, and replaces nothing", async () => {
  const scratch = createScratch({ "mine/checks/gate.mjs": "Mine" });
  const [copied, refused, simulated] = await Promise.all([
    scratch.run("init", "review"),
    scratch.run("init", "review", "-o", "mine"),
    createScratch().run("run", "review", "--simulate"),
  ]);
  expect(simulated.stderr).toContain("go to deliverables/review.");
  expect([copied.code, (await scratch.run("test", "review.dot", "--min-coverage", "100")).code]).toEqual([0, 0]);
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("would replace mine/checks/gate.mjs")]);
  expect([scratch.read("mine/checks/gate.mjs"), scratch.has("mine/review.dot")]).toEqual(["Mine", false]);
});
