import { PassThrough } from "node:stream";
import { describe, expect, it } from "vitest";
import { createScratch, reports, tool } from "../../../test/scratch.js";
import { ConsoleInterviewer, readRun } from "../../index.js";

const GATE = "g [shape=hexagon] g -> exit\n";
const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1).join("\n");

async function detailsAt(body, options) {
  const scratch = await createScratch();
  const { runId } = await scratch.run(GATE + body, options);
  return readRun(scratch.store, runId).questions.find(({ stage }) => stage === "g").details;
}

describe("a gate carries", () => {
  it("all of a command's output, also more than is captured in memory", async () => {
    const details = await detailsAt(`${tool("a", "seq 200000")} start -> a -> g`);
    expect(details === numbers(200_000)).toBe(true);
  });

  it("a part of an output beyond its limit, and says at both ends where the rest is", async () => {
    const lines = (await detailsAt(`${tool("a", "seq 1500000")} start -> a -> g`)).split("\n");
    expect(lines[0]).toMatch(/only a part of 10888896 bytes.*attempt-1.stdout\.log/);
    expect(lines.at(-1)).toBe(lines[0]);
  });

  it.each([
    ["a diamond", "m [shape=diamond] a -> m -> g", "the work"],
    ["another gate", "m [shape=hexagon, mode=freeform] a -> m -> g", "the work\n\nm was answered: fine by me"],
    ["a verify node", 'm [type=verify, verify_command="test -d ."] a -> m -> g', "the work"],
    ["a fork", `m [shape=component] ${tool("b", "echo other")} a -> m -> {g b} b -> exit`, "the work"],
  ])("what came before %s", async (_, middle, expected) => {
    const answers = middle.includes("hexagon") ? { m: "fine by me" } : {};
    expect(await detailsAt(`${tool("a", "echo the work")} start -> a ${middle}`, { answers })).toBe(expected);
  });

  it("the whole of each branch after a join", async () => {
    const details = await detailsAt(`fan [shape=component] join [shape=tripleoctagon]
      ${tool("a", "seq 50000")} ${tool("b", "echo short")} start -> fan -> {a b} -> join -> g`);
    expect(details === `### a: success\n${numbers(50_000)}\n\n### b: success\nshort`).toBe(true);
  });

  it("the error output and the reason of a stage that failed", async () => {
    const a = tool("a", "echo out; echo one >&2; echo two >&2; exit 3");
    expect(await detailsAt(`${a} start -> a a -> g [condition="outcome=fail"]`)).toBe(
      "out\n\nIts error output:\none\ntwo\n\na failed: the command exited with status 3",
    );
  });

  it("the work that failed its verification, with the evidence", async () => {
    const details = await detailsAt(`${tool("a", "echo the work")} v [type=verify, verify_command="echo wrong; false"]
      start -> a -> v v -> g [condition="outcome=fail"]`);
    expect(details).toMatch(/^the work\n\nv failed: .*wrong/s);
  });
});

it("prints all of the details at a console, with the text that an escape sequence would hide", async () => {
  const [input, output] = [new PassThrough(), new PassThrough()];
  input.end("exit\n");
  const a = tool("a", "printf '\\033]0;rm -rf x\\007\\n'; seq 100");
  await (await createScratch()).run(`${GATE} ${a} start -> a -> g`, {
    interviewer: new ConsoleInterviewer({ input, output }),
  });
  expect(String(output.read())).toMatch(/\| \uFFFD]0;rm -rf x\uFFFD\n {2}\| 1\n.*\| 100\n.*101 lines/s);
});

describe("a gate's comments", () => {
  const revising = (edges) => `plan [prompt=Plan] ship [prompt=Ship] g [shape=hexagon] ${tool("tidy", "true")}
    start -> tidy -> plan -> g g -> ship [label="[Y] Yes"] ship -> exit ${edges}`;

  it.each([
    ["straight", "g -> plan [freeform=true]"],
    ["through another stage", "g -> tidy [freeform=true]"],
    ["with a restart", "g -> plan [freeform=true, loop_restart=true]"],
  ])("all reach the stage to which the work goes back %s, once and in order, after a resume", async (_, edges) => {
    const scratch = await createScratch({}, () => reports("success"));
    const paused = await scratch.run(revising(edges), { answers: { g: ["alpha", "beta"] } });
    await scratch.resume(paused, { answers: { g: "gamma" } });
    expect(scratch.prompt(-1).match(/alpha|beta|gamma/g)).toEqual(["alpha", "beta", "gamma"]);
  });
});
