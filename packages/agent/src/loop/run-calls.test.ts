import { existsSync, symlinkSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { call, calls, edit, never, openStore, read, sessionWith, shell, tool, write } from "../../test/session.js";

test("two edits of one file in one reply both land, also through a link", async () => {
  const t = sessionWith([calls(edit("f", "one", "1"), edit("link", "two", "2")), "Done."], {
    files: { f: "one\ntwo\n" },
  });
  symlinkSync("f", t.at("link"));
  await t.session.submit("go");
  expect(t.read("f")).toBe("1\n2\n");
});

test("neighbouring reads overlap, other calls run alone, and results keep the order of the calls", async () => {
  const steps = [];
  let secondHasRun;
  const gate = new Promise((resolve) => {
    secondHasRun = resolve;
  });
  const look = async ({ id }) => {
    if (id === 1) await gate;
    steps.push(id);
    secondHasRun();
    return `result ${id}`;
  };
  const tools = [tool("look", look, { risk: "read" }), tool("act", look)];
  const reply = calls(...["look", "look", "act", "look"].map((name, index) => call(name, { id: index + 1 })));
  const t = sessionWith([reply, "Done."], { tools });
  await t.session.submit("go");
  expect(steps).toEqual([2, 1, 3, 4]);
  expect(t.results().map(({ content }) => content)).toEqual(["result 1", "result 2", "result 3", "result 4"]);
});

test("an unknown tool, bad arguments and a tool that throws are error results", async () => {
  const tools = [tool("boom", () => Promise.reject(new Error("it broke")))];
  const t = sessionWith([calls(call("nope"), call("read_file", { offset: "x" }), call("boom")), "Done."], { tools });
  expect((await t.session.submit("go")).status).toBe("completed");
  expect(t.results()).toMatchObject([
    { isError: true, content: expect.stringContaining("Unknown tool: nope") },
    { isError: true, content: expect.stringContaining("Invalid arguments") },
    { isError: true, content: expect.stringContaining("it broke") },
  ]);
});

test.each([
  ["length", '{"file_path":"a","content":"half'],
  ["tool_calls", '{"file_path":"a","content":"half'],
  ["length", '{"file_path":"a","content":"half"}'],
])("a cut-off call does not run, but whole ones before it do (%s, %s)", async (finishReason, text) => {
  const t = sessionWith([{ ...calls(write("whole", "x"), call("write_file", text)), finishReason }, "Done."]);
  await t.session.submit("go");
  expect([existsSync(t.at("whole")), existsSync(t.at("a"))]).toEqual([true, false]);
  expect(t.results()[1].content).toMatch(/cut off.*smaller pieces/s);
});

test("the model gets truncated output, and the event all of it", async () => {
  const tools = [tool("big", () => "x".repeat(100_000))];
  const t = sessionWith([calls(call("big"), shell("seq 100")), "Done."], {
    tools,
    toolOutputLimits: { big: 500 },
    toolLineLimits: { shell: 10 },
  });
  await t.session.submit("go");
  expect(t.eventsOf("tool_call_end")[0].output).toHaveLength(100_000);
  expect(t.results()[0].content).toMatch(/^x{250}\n\n\[WARNING: Tool output was truncated. 99500 characters/);
  expect(t.results()[1].content).toContain("lines omitted");
});

test("an image that a tool returns reaches the model", async () => {
  const tools = [tool("shot", () => ({ output: "A picture.", image: { data: "AAAA", mediaType: "image/png" } }))];
  const t = sessionWith([calls(call("shot")), "Done."], { tools });
  await t.session.submit("go");
  expect(t.results()[0]).toMatchObject({ imageData: "AAAA", imageMediaType: "image/png" });
});

test("hooks can skip a call, and see the result of one that ran", async () => {
  const seen = [];
  const hooks = {
    beforeToolCall: ({ name }) => (name === "shell" ? { skip: "no commands today" } : undefined),
    afterToolCall: ({ name }, { isError = false }) => void seen.push([name, isError]),
  };
  const t = sessionWith([calls(shell("touch a"), write("b", "x")), "Done."], { hooks });
  await t.session.submit("go");
  expect(existsSync(t.at("a"))).toBe(false);
  expect(t.results()[0].content).toContain("no commands today");
  expect(seen).toEqual([["write_file", false]]);
});

test("with nobody to ask, a call is refused at once and an event says so", async () => {
  const t = sessionWith([calls(write("a", "x")), "Done."], { permissions: { mode: "ask" } });
  await t.session.submit("go");
  expect(existsSync(t.at("a"))).toBe(false);
  expect(t.eventsOf("tool_call_refused")).toMatchObject([{ name: "write_file" }]);
});

test("an approval that pauses keeps the remaining calls for the resume", async () => {
  const answers = ["once", "pause"];
  const approve = async () => ({ decision: answers.shift() });
  const options = { store: await openStore(), permissions: { mode: "ask" }, approve };
  const first = sessionWith([calls(...[1, 2, 3].map((n) => shell(`echo ${n} >> log`)))], options);
  expect(await first.session.submit("go")).toMatchObject({ status: "paused", cause: "approval" });
  await first.session.close();
  const t = first.reopen(["Done."], { permissions: { mode: "full" } });
  expect((await t.session.resume()).status).toBe("completed");
  expect(t.read("log")).toBe("1\n2\n3\n");
});

test("what the user always allows stays allowed after a restart", async () => {
  let asked = 0;
  const approve = async () => ({ decision: asked++ === 0 ? "always" : "deny" });
  const script = [calls(shell("touch a")), "Done."];
  const first = sessionWith(script, { store: await openStore(), permissions: { mode: "ask" }, approve });
  await first.session.submit("go");
  await first.session.close();
  await first.reopen(script).session.submit("again");
  expect(asked).toBe(1);
});

test("a tool that ignores the signal cannot keep the session from stopping", async () => {
  onTestFinished(() => void vi.useRealTimers());
  const stuck = () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    t.session.interrupt();
    vi.runAllTimers();
    return never();
  };
  const t = sessionWith([calls(call("stuck")), "Done."], { tools: [tool("stuck", stuck)] });
  expect((await t.session.submit("go")).status).toBe("interrupted");
  await t.session.resume();
  expect(t.results()[0].content).toMatch(/effects are unknown.*may still run/s);
});

test("a read that was interrupted has no effects, and simply runs on resume", async () => {
  const t = sessionWith([calls(read("a")), "Done."], { files: { a: "text" } });
  const stop = t.session.subscribe(({ type }) => type === "tool_call_start" && t.session.interrupt());
  expect((await t.session.submit("go")).status).toBe("interrupted");
  stop();
  await t.session.resume();
  expect(t.results()).toMatchObject([{ isError: false }]);
});

test("a model whose calls are cut off three times in a row is not asked again", async () => {
  const cutOff = { ...calls(write("f", "half")), finishReason: "length" };
  const t = sessionWith(({ turn }) => (turn === 2 ? calls(write("small", "")) : cutOff));
  expect((await t.session.submit("go")).status).toBe("truncated");
  expect(t.requests).toHaveLength(6);
  expect(t.eventsOf("warning").map(({ code }) => code)).toEqual(Array(5).fill("cut_off_call"));
});
