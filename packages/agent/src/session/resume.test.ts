import { existsSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { eventually } from "../../../../test/machine.js";
import { call, calls, never, openStore, read, saidIn, sessionWith, shell, tool, write } from "../../test/session.js";
import { sessionFormat } from "../internal.js";

const recordsOf = (store, id) => [...store.journal(sessionFormat, id).read()].map(({ record }) => record);
const threeCalls = calls(shell("echo 1 >> log"), shell("touch began; sleep 30"), shell("echo 3 >> log"));

function expectOneResultEach(results) {
  expect(results).toMatchObject([
    { isError: false },
    { isError: true, content: expect.stringMatching(/interrupted.*effects are unknown/) },
    { isError: true, content: expect.stringContaining("never started") },
  ]);
}

test.each([
  ["a new message", (session) => session.submit("next")],
  ["a resume", (session) => session.resume()],
])("after an interruption and %s, each call has one result that says what happened", async (_name, goOn) => {
  const t = sessionWith([threeCalls, "Done."]);
  const controller = new AbortController();
  const turn = t.session.submit("go", { signal: controller.signal });
  await vi.waitUntil(() => existsSync(t.at("began")), eventually);
  controller.abort();
  expect((await turn).status).toBe("interrupted");
  expect((await goOn(t.session)).status).toBe("completed");
  expectOneResultEach(t.results());
  expect(t.read("log")).toBe("1\n");
});

test("an interruption at an approval prompt leaves the call unstarted", async () => {
  const approve = (_request, signal) => {
    t.session.interrupt();
    return Promise.reject(signal.reason);
  };
  const t = sessionWith([calls(write("a", "x")), "Done."], { permissions: { mode: "ask" }, approve });
  expect((await t.session.submit("go")).status).toBe("interrupted");
  await t.session.submit("never mind");
  expect(t.results()[0].content).toContain("never started");
  expect(existsSync(t.at("a"))).toBe(false);
});

test("a turn goes on from any record, and asks for no reply and runs no effect twice", async () => {
  const store = await openStore();
  const effects = [];
  const tools = [
    tool("act", ({ step }) => `did ${effects.push(step) && step}`),
    tool("report", () => "Noted.", { risk: "none", endsTurn: true }),
  ];
  const replies = [
    calls(call("act", { step: "a" }), read("f"), call("act", { step: "b" })),
    "Thinking aloud.",
    calls(call("report", { ok: true })),
  ];
  const script = ({ turn }) => replies[turn];
  const whole = sessionWith(script, { store, tools, files: { f: "text" } });
  whole.session.followUp("now report");
  const expected = await whole.session.submit("go", { key: "k" });
  const records = recordsOf(store, whole.session.id);

  for (let count = 2; count <= records.length; count++) {
    const kept = records.slice(0, count);
    const { id } = store.create(sessionFormat, { records: kept });
    effects.length = 0;
    const t = whole.reopen(script, { id });
    expect(await t.session.submit("go", { key: "k" })).toEqual(expected);
    expect(t.requests).toHaveLength(3 - kept.filter(({ type }) => type === "reply").length);
    const started = kept.filter(({ type }) => type === "call_started").length;
    const diedInCall = kept.at(-1).type === "call_started";
    expect(effects).toEqual(diedInCall ? [] : ["a", "b"].slice(started));
    const { results } = t.session.history().find(({ type }) => type === "tool_results");
    expect(results.some(({ outcome }) => outcome === "interrupted")).toBe(diedInCall);
  }
});

test("the key of an ended turn gives its result, even after later turns", async () => {
  const first = sessionWith(["One.", "Two."], { store: await openStore() });
  const result = await first.session.submit("one", { key: "a" });
  await first.session.submit("two", { key: "b" });
  await first.session.close();
  const t = first.reopen([]);
  expect(await t.session.submit("one", { key: "a" })).toEqual(result);
  expect((await t.session.resume()).text).toBe("Two.");
  expect(t.requests).toEqual([]);
});

test("each request extends the one before, through a resume in a changed workspace", async () => {
  const script = ({ turn }) => (turn % 2 === 0 ? { reasoning: "Hm.", ...calls(read("AGENTS.md")) } : "Done.");
  const first = sessionWith(script, { store: await openStore(), files: { "AGENTS.md": "Old rule." } });
  await first.session.submit("one");
  await first.session.close();
  first.write("AGENTS.md", "New rule.");
  const second = first.reopen(script);
  await second.session.submit("two");

  const requests = [...first.requests, ...second.requests];
  expect(requests).toHaveLength(4);
  for (const [index, request] of requests.slice(1).entries()) {
    const before = requests[index];
    expect(JSON.stringify(request.tools)).toBe(JSON.stringify(before.tools));
    expect(JSON.stringify(request.messages.slice(0, before.messages.length))).toBe(JSON.stringify(before.messages));
    expect(request.cacheKey).toBe(before.cacheKey);
  }
});

test("spend, queued messages and what the model has read survive a restart", async () => {
  const options = { store: await openStore(), files: { a: "old" }, budget: { maxTokensTotal: 330 } };
  const first = sessionWith([calls(read("a")), "Read."], options);
  await first.session.submit("one");
  first.session.steer("remember this");
  await first.session.close();
  first.write("a", "the user's work");

  const t = first.reopen([calls(write("a", "mine"))]);
  expect((await t.session.submit("two")).status).toBe("paused");
  expect(saidIn(t.requests[0])).toEqual(["one", "two", "remember this"]);
  expect(t.read("a")).toBe("the user's work");
});

test("a stored session has one owner, but one with a parent relies on the parent's claim", async () => {
  const store = await openStore();
  const first = sessionWith(["One."], { store });
  await first.session.submit("one");
  expect(() => first.reopen([])).toThrow(/in use/);
  const child = sessionWith(["Two."], { store, id: "stage", parentId: first.session.id });
  expect((await child.session.submit("two")).status).toBe("completed");
  await first.session.close();
  expect(store.isClaimed(first.session.id)).toBe(false);
});

test("a failure of the store is thrown, and nothing runs unrecorded", async () => {
  const store = await openStore();
  const create = store.create.bind(store);
  store.create = (...args) => {
    const journal = create(...args);
    const append = journal.append.bind(journal);
    journal.append = (record, options) => {
      if (record.type === "call_started") throw new Error("disk full");
      return append(record, options);
    };
    return journal;
  };
  const first = sessionWith([calls(write("a", "x"))], { store });
  await expect(first.session.submit("go")).rejects.toThrow("disk full");
  expect(existsSync(first.at("a"))).toBe(false);
  await first.session.close();
  expect((await first.reopen(["Done."]).session.resume()).status).toBe("completed");
  expect(first.read("a")).toBe("x");
});

test("an interrupted request leaves nothing in the conversation", async () => {
  const t = sessionWith(({ n }) => (n === 0 ? never(t.session.interrupt()) : "Done."));
  expect((await t.session.submit("go")).status).toBe("interrupted");
  await t.session.resume();
  expect(t.requests[1].messages).toEqual(t.requests[0].messages);
});
