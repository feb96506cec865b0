import { PassThrough } from "node:stream";
import { describe, expect, it } from "vitest";
import { createScratch, tool, until } from "../../test/scratch.js";
import {
  answerRun,
  CallbackInterviewer,
  ConsoleInterviewer,
  QueueInterviewer,
  RecordingInterviewer,
  readRun,
} from "../index.js";

const gate = (more = "") => `g [shape=hexagon, label="Ship $goal?", ${more}] start -> g
  g -> ship [label="[A] Approve"] g -> redo [label="Again"] g -> stop [label="Abort"] {ship redo stop} -> exit`;
const never = new CallbackInterviewer(() => new Promise(() => {}));

describe("a human gate", () => {
  it.each(["approve", " [A] Approve ", "ship"])("takes the edge that %j names", async (g) => {
    expect((await (await createScratch()).run(gate(), { answers: { g } })).walked).toBe("start g ship exit");
  });

  it("asks again after an answer that is unknown, and numbers the choices whose letter is taken", async () => {
    const interviewer = new RecordingInterviewer(new QueueInterviewer(["maybe", "", "Ab", "3"]));
    expect((await (await createScratch()).run(gate(), { interviewer, goal: "it" })).walked).toBe("start g stop exit");
    expect(interviewer.recordings.map(({ question }) => question.text)).toEqual(Array(4).fill("Ship it?"));
  });

  it("pauses with nobody to ask, and an unknown answer changes nothing", async () => {
    const scratch = await createScratch();
    const first = await scratch.run(gate(), { answers: { g: "maybe" } });
    expect(first).toMatchObject({ status: "paused", reason: expect.stringContaining("[A] Approve") });
    expect(scratch.eventsOf("warning")[0].message).toContain('"maybe"');
    expect((await scratch.resume(first, { answers: { g: "again" } })).walked).toBe("start g redo exit");
  });

  describe("in a branch, with nobody to ask,", () => {
    const beside = (asking, more = "") => `fan [shape=component, ${more}] join [shape=tripleoctagon] ${asking}
      ${tool("slow", "until test -f go; do sleep 0.02; done")} start -> fan -> {ask slow} -> join -> exit`;
    const child = "digraph { g [shape=hexagon] start -> g -> exit }";

    it.each([
      ["its own", "ask [shape=hexagon]"],
      ["a child run's", 'ask [shape=house, "stack.child_dotfile"="child.dot"]'],
    ])("takes the answer to %s question while the other branch works", async (_, asking) => {
      const scratch = await createScratch({ "child.dot": child });
      const run = await scratch.start(beside(asking));
      const question = await until(() => readRun(scratch.store, run.id).questions[0]);
      answerRun(scratch.store, run.id, { value: question.options[0].key });
      await until(() => scratch.eventsOf("stage_completed").some(({ node }) => node === "ask"));
      scratch.write("go", "");
      expect(await run.result).toMatchObject({ status: "success" });
    });

    it.each([
      ["wait_all", "paused"],
      ["first_success", "success"],
    ])("is left unanswered: %s ends as %s", async (policy, status) => {
      const scratch = await createScratch({ go: "" });
      expect(await scratch.run(beside("ask [shape=hexagon]", `join_policy=${policy}`))).toMatchObject({ status });
    });
  });

  it("does not let a label's first letter take an answer that names a target", async () => {
    const body = "g [shape=hexagon] start -> g g -> a [label=Build] g -> b [label=Cancel] {a b} -> exit";
    expect((await (await createScratch()).run(body, { answers: { g: "b" } })).walked).toBe("start g b exit");
  });

  it("uses each answer once", async () => {
    const scratch = await createScratch();
    const loop = 'g [shape=hexagon] start -> g g -> exit [label="Done"] g -> redo -> g';
    expect(await scratch.run(loop, { answers: { g: "redo" } })).toMatchObject({
      status: "paused",
      walked: "start g redo g",
    });
    expect((await scratch.run(loop, { answers: { g: ["redo", "done"] } })).walked).toBe("start g redo g exit");
  });

  it("refuses an answer for a node that asks nothing", async () => {
    await expect((await createScratch()).run(gate(), { answers: { gate: "A" } })).rejects.toThrow(
      /"gate".*Those that do: g/,
    );
  });

  it("auto-approves the first edge, even one with no label", async () => {
    const body = 'g [shape=hexagon] start -> g g -> z g -> b [label="Zap"] {z b} -> exit';
    expect((await (await createScratch()).run(body, { autoApprove: true })).walked).toBe("start g z exit");
  });

  it.each([undefined, never])("takes its default when its time is up", async (interviewer) => {
    const scratch = await createScratch();
    expect((await scratch.run(gate("timeout=20ms, human.default_choice=stop"), { interviewer })).walked).toBe(
      "start g stop exit",
    );
    expect(scratch.eventsOf("interview_timeout")).toHaveLength(1);
  });

  it("fails when its time is up and it has no default", async () => {
    expect((await (await createScratch()).run(gate("timeout=20ms"), { interviewer: never })).reason).toMatch(
      /nobody answered/,
    );
  });

  it("keeps its question open over a restart, and takes an answer from another process", async () => {
    const scratch = await createScratch();
    const first = await scratch.run(gate());
    expect(readRun(scratch.store, "last").questions).toMatchObject([{ stage: "g", type: "multiple_choice" }]);
    expect(() => answerRun(scratch.store, "last", { value: "what" })).toThrow(/does not name one of the choices/);

    const second = scratch.resume(first, { interviewer: never });
    await until(() => scratch.eventsOf("interview_started").length === 2);
    answerRun(scratch.store, "last", { value: "again" });
    expect(() => answerRun(scratch.store, "last", { value: "abort" })).toThrow(/already been answered/);
    expect((await second).walked).toBe("start g redo exit");
  });

  it("hands free text to the next stage, over a restart of the loop too", async () => {
    const scratch = await createScratch();
    const body = "g [shape=hexagon, mode=freeform] start -> g g -> work [loop_restart=true] work -> exit";
    await scratch.run(body, { answers: { g: "Use $goal tabs, please" } });
    expect(scratch.prompt(0)).toContain("Use $goal tabs, please");
  });

  it.each([
    [
      'g -> exit [condition="outcome=success"] g -> fix [condition="outcome=fail"] fix -> exit',
      "no",
      "success",
      "start g fix exit",
    ],
    ['g -> fix [label="No"] g -> exit fix -> exit', "y", "success", "start g exit"],
    ['g -> fix [label="Reject"] g -> exit [label="Approve"] fix -> exit', "reject", "success", "start g fix exit"],
    ["g -> exit", "N", "fail", "start g"],
  ])("maps yes and no onto %s", async (edges, g, status, walked) => {
    const body = `g [shape=hexagon, mode=yes_no, max_retries=2] start -> g ${edges}`;
    expect(await (await createScratch()).run(body, { answers: { g } })).toMatchObject({ status, walked });
  });

  it("asks on a console, shows no escape sequence, and pauses when the input ends", async () => {
    const [input, output] = [new PassThrough(), new PassThrough({ encoding: "utf8" })];
    const interviewer = new ConsoleInterviewer({ input, output });
    const scratch = await createScratch();
    input.end("huh\nagain\n");
    expect((await scratch.run(gate(), { interviewer, goal: "\x1b[2Jit" })).walked).toBe("start g redo exit");
    expect(output.read()).toMatch(/^\n\[\?] Ship it\?\n {2}\[A] Approve\n.*"huh" does not name/s);
    expect((await scratch.run(gate(), { interviewer })).status).toBe("paused");
  });
});
