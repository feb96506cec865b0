import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { createScratch, tool } from "../../../test/scratch.js";
import { preparePipeline, readPipelineSource } from "../../index.js";

const simulate = true;

describe("a simulation", () => {
  it("calls no model, runs no command and asks nobody", async () => {
    const scratch = await createScratch();
    const result = await scratch.run(`${tool("t", "touch ran")} g [shape=hexagon] start -> a -> t -> g -> exit`, {
      simulate,
      model: undefined,
    });
    expect([result.walked, scratch.has("ran"), scratch.client.requests]).toEqual(["start a t g exit", false, []]);
    expect(readFileSync(join(result.runDir, "a/response.md"), "utf8")).toContain("Simulated");
  });

  it.each([
    [
      "takes success first",
      'a -> b [condition="outcome=fail"] a -> exit [condition="outcome=success"] b -> exit',
      "start a exit",
    ],
    ["leaves a loop by its label", 'a -> b [label="Again"] a -> exit [label="Done"] b -> a', "start a b a exit"],
    [
      "leaves a loop by a failure",
      'a -> a [condition="outcome=success"] a -> b [condition="outcome=fail"] b -> exit',
      "start a a b exit",
    ],
    ["invents context", 'a -> exit [condition="context.n > 4 && !(context.s contains x)"]', "start a exit"],
    ["unsets what it invented", 'a -> b [condition="context.more=yes"] a -> exit b -> a', "start a b a exit"],
    [
      "invents an author's word for a diamond",
      'd [shape=diamond] a -> d d -> exit [condition="outcome=ship"]',
      "start a d exit",
    ],
    ["avoids a dead end", 'a -> stuck [weight=5] a -> exit [label="Out"]', "start a exit"],
    [
      "never fails into an exit",
      'a -> b [condition="outcome=success"] a -> exit [condition="outcome=fail"] b -> a b -> exit [label="Out"]',
      "start a b a b exit",
    ],
    [
      "walks through branches",
      "fan [shape=component, workspace=merge] a -> fan fan -> {b c} {b c} -> exit",
      "start a fan b c exit",
    ],
  ])("%s", async (_, edges, walked) => {
    expect(await (await createScratch()).run(`start -> a ${edges}`, { simulate })).toMatchObject({
      status: "success",
      walked,
    });
  });

  it("follows the answers that it was given", async () => {
    const body = "g [shape=hexagon] start -> g g -> exit g -> b -> g";
    const result = await (await createScratch()).run(body, { simulate, answers: { g: "b" } });
    expect(result.walked).toBe("start g b g exit");
  });

  const data = process.env.ATTRACTOR_TEST_DATA;
  it.runIf(data)("takes every valid pipeline of other runners to an exit", { timeout: 120_000 }, async () => {
    const scratch = await createScratch();
    const files = readFileSync(join(data, "pipelines/SOURCES.tsv"), "utf8")
      .trim()
      .split("\n")
      .slice(1)
      .map((row) => row.split("\t")[0]);
    const stuck = [];
    for (const file of files) {
      const source = await readPipelineSource(join(data, "pipelines", file));
      if (!preparePipeline(source).ok) continue;
      const { status, reason } = await scratch.run(source, { simulate, onEvent: undefined });
      if (status !== "success") stuck.push(`${file}: ${status}: ${reason}`);
    }
    expect(stuck).toEqual([]);
  });
});
