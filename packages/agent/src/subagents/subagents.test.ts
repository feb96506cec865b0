import { existsSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { eventually } from "../../../../test/machine.js";
import {
  call,
  calls,
  never,
  openStore,
  saidIn,
  sessionWith,
  shell,
  systemOf,
  tool,
  write,
} from "../../test/session.js";
import { listSessions } from "../index.js";

const spawn = (task, more) => call("spawn_agent", { task, ...more });
const wait = (agent_id = "agent1") => call("wait", { agent_id });

/** Scripts by the first thing that was said: "go" for the parent, and its task for a subagent. */
const byTask =
  (scripts) =>
  ({ request, turn }) => {
    const reply = scripts[saidIn(request)[0]][turn];
    return typeof reply === "function" ? reply() : reply;
  };
const requestsOf = (t, task) => t.requests.filter((request) => saidIn(request)[0] === task);

test("a subagent shares the files, keeps its own history, and reports to its parent, who pays for it", async () => {
  const script = byTask({
    go: [calls(spawn("task", { working_dir: "sub", model: "gpt-5.2" }), wait()), "Done."],
    task: [calls(write("a", "x")), "I wrote a."],
  });
  const store = await openStore();
  const tools = [tool("extra", () => ""), tool("report", () => "", { endsTurn: true })];
  const t = sessionWith(script, { files: { "sub/keep": "" }, store, tools });
  expect((await t.session.submit("go")).spend.tokens).toBe(440);
  expect(t.read("sub/a")).toBe("x");
  expect(t.results()[1].content).toBe("Subagent agent1 completed (turns used: 2).\n\nI wrote a.");

  const [request] = requestsOf(t, "task");
  const offered = request.tools.map(({ name }) => name);
  expect(offered).toEqual(expect.arrayContaining(["apply_patch", "extra"]));
  expect(offered.filter((name) => name === "spawn_agent" || name === "report")).toEqual([]);
  expect(systemOf(request)).toContain("You are a subagent");
  expect(t.events.find(({ name }) => name === "write_file").spawnedBy).toBe(t.session.id);
  expect(listSessions(store)).toMatchObject([{ summary: { spend: { tokens: 220 }, subagentSpend: { tokens: 220 } } }]);
});

test("subagents work at the same time, and a deeper limit lets them spawn their own", async () => {
  let bHasAsked;
  const gate = new Promise((resolve) => {
    bHasAsked = resolve;
  });
  const script = byTask({
    go: [calls(spawn("a"), spawn("b"), wait("agent1"), wait("agent2")), "Done."],
    a: [() => gate.then(() => "A.")],
    b: [calls(spawn("c"), wait()), "B."],
    c: [() => bHasAsked() ?? "C."],
  });
  const t = sessionWith(script, { maxSubagentDepth: 2 });
  expect(await t.session.submit("go")).toMatchObject({ status: "completed", spend: { tokens: 660 } });
});

test("send_input gives a finished subagent a new task, and close_agent ends it", async () => {
  const send = call("send_input", { agent_id: "agent1", message: "more" });
  const script = byTask({
    go: [calls(spawn("task"), wait(), send, wait(), call("close_agent", { agent_id: "agent1" }), wait()), "Done."],
    task: ["First.", "Second."],
  });
  const t = sessionWith(script);
  await t.session.submit("go");
  expect(saidIn(requestsOf(t, "task")[1])).toEqual(["task", "more"]);
  expect(t.results().slice(3)).toMatchObject([
    { content: expect.stringContaining("Second.") },
    { content: "Subagent agent1 is closed. It had finished." },
    { isError: true, content: expect.stringContaining('no open subagent "agent1"') },
  ]);
});

test("send_input steers a subagent that is working", async () => {
  const send = call("send_input", { agent_id: "agent1", message: "turn left" });
  const script = byTask({
    go: [calls(spawn("task"), send, write("sent", ""), wait()), "Done."],
    task: [calls(shell("until test -f sent; do sleep 0.02; done")), "Turned."],
  });
  const t = sessionWith(script);
  await t.session.submit("go");
  expect(saidIn(requestsOf(t, "task").at(-1))).toEqual(["task", "turn left"]);
});

test("a subagent's failure, and a mistake in spawning one, are error results", async () => {
  const script = byTask({
    go: [calls(spawn("task", { max_turns: 1 }), wait(), spawn("task", { working_dir: "absent" })), "Done."],
    task: [calls(write("a", "x"))],
  });
  const t = sessionWith(script);
  await t.session.submit("go");
  expect(t.results().slice(1)).toMatchObject([
    { isError: true, content: expect.stringContaining("turn limit") },
    { isError: true, content: expect.stringContaining("absent is not a directory") },
  ]);
});

test("a subagent has its parent's permissions, and with nobody to ask is refused at once", async () => {
  const script = byTask({ go: [calls(spawn("task"), wait()), "Done."], task: [calls(shell("touch a")), "Refused."] });
  const t = sessionWith(script, { permissions: { mode: "ask" } });
  await t.session.submit("go");
  expect(existsSync(t.at("a"))).toBe(false);
  expect(t.eventsOf("tool_call_refused")).toMatchObject([{ name: "shell", spawnedBy: t.session.id }]);
});

test.each([
  ["max_tokens_total", { budget: { maxTokensTotal: 200 } }],
  ["approval", { permissions: { mode: "ask" }, approve: async () => ({ decision: "pause" }) }],
])("a subagent that pauses for %s pauses its parent, and both go on after a restart", async (cause, options) => {
  const script = byTask({ go: [calls(spawn("task"), wait()), "Done."], task: [calls(shell("echo x >> log")), "Ran."] });
  const first = sessionWith(script, { store: await openStore(), ...options });
  expect(await first.session.submit("go")).toMatchObject({ status: "paused", cause });
  await first.session.close();
  const t = first.reopen(script, { budget: {}, permissions: { mode: "full" } });
  expect(await t.session.resume()).toMatchObject({ status: "completed", spend: { tokens: 440 } });
  expect(t.results()[1].content).toContain("Ran.");
  expect(t.read("log")).toBe("x\n");
});

test("an interruption stops subagents, and closing the session ends them before it ends itself", async () => {
  const t = sessionWith(byTask({ go: [calls(spawn("task")), never], task: [calls(shell("touch began; sleep 30"))] }));
  const turn = t.session.submit("go");
  await vi.waitUntil(() => existsSync(t.at("began")), eventually);
  t.session.interrupt();
  await turn;
  expect(t.eventsOf("processing_end").map(({ status }) => status)).toEqual(["interrupted", "interrupted"]);
  await t.session.close();
  expect(t.eventsOf("session_end").map(({ spawnedBy }) => spawnedBy)).toEqual([t.session.id, undefined]);
});

test("a parent that would finish without its subagent's report is sent back for it", async () => {
  const t = sessionWith(byTask({ go: [calls(spawn("task")), "Started.", calls(wait()), "Done."], task: ["Report."] }));
  expect((await t.session.submit("go")).text).toBe("Done.");
  expect(saidIn(t.requests.at(-1))).toEqual(["go", expect.stringContaining("not heard from agent1")]);
});

test("a parent that twice finishes without its subagent's report is doubted", async () => {
  const t = sessionWith(byTask({ go: [calls(spawn("task")), "Started.", "It is on it."], task: [never] }));
  expect((await t.session.submit("go")).doubt).toMatch(/without hearing from agent1/);
});

test("at most eight subagents work at a time", async () => {
  const t = sessionWith(byTask({ go: [calls(...Array(9).fill(spawn("task")))], task: [never] }), { maxTurns: 1 });
  await t.session.submit("go");
  expect(t.eventsOf("tool_call_end").map(({ isError }) => isError)).toEqual([...Array(8).fill(false), true]);
});
