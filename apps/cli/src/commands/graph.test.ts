import { describe, expect, it } from "vitest";
import { createScratch } from "../../test/scratch.js";

const pipeline = `digraph {
  check [shape=parallelogram, tool_command="false", timeout=15m]
  start -> check -> exit
}`;

describe("attractor graph", () => {
  it("writes SVG without touching the home folder", async () => {
    const scratch = createScratch({ "p.dot": pipeline });
    expect(await scratch.run("graph", "p.dot", "-o", "p.svg")).toMatchObject({ code: 0, stdout: "", stderr: "" });
    expect(scratch.read("p.svg")).toMatch(/<svg.*>check</s);
    expect(scratch.has("../state")).toBe(false);
  });

  it("colours a run's own pipeline, or another file, by what the run did", async () => {
    const scratch = createScratch({ "p.dot": pipeline });
    await scratch.run("run", "p.dot");
    scratch.write("p.dot", pipeline.replace("-> exit", "-> added -> exit"));

    const { stdout: own } = await scratch.run("graph", "last");
    expect(own).toContain('class="node fail"');
    expect(own).toContain('class="edge taken"');
    expect(own).not.toContain("added");
    const { stdout: edited } = await scratch.run("graph", "p.dot", "--run", "last", "--format", "dot");
    expect(edited).toMatch(/"check" \[.*class="fail".*\n {2}"start".*\n {2}"added" \[.*class="unvisited"/);
  });

  it.each([
    [["none.dot"], /Cannot read none\.dot/],
    [["nope"], /no run "nope"/],
    [["p.dot", "-o", "./p.dot"], /the pipeline itself/],
    [["p.dot", "-o", "p.png"], /dot -Tpng/],
    [["p.dot", "-o", "no/p.svg"], /Cannot write no\/p\.svg/],
  ])("refuses %j", async (args, message) => {
    const scratch = createScratch({ "p.dot": pipeline });
    expect(await scratch.run("graph", ...args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
    expect(scratch.read("p.dot")).toBe(pipeline);
  });
});
