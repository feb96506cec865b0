import { expect, test } from "vitest";
import { calls, openStore, saidIn, sessionWith, write } from "../../test/session.js";
import { workUntil } from "../index.js";

const command = "test -f fixed || { echo still-broken in 0.$RANDOM s; exit 3; }";

test("the agent is sent back with the failure until the command passes", async () => {
  const t = sessionWith(["It is fine.", calls(write("fixed", "")), "Now it is."]);
  const result = await workUntil(t.session, { prompt: "Fix it", command });
  expect(result).toMatchObject({ status: "met", iterations: 2, turn: { text: "Now it is." } });
  expect(saidIn(t.requests[1])).toEqual([
    expect.stringContaining(command),
    expect.stringMatching(/exited with 3:\nstill-broken in 0/),
  ]);
});

test.each(["test -f fixed | tail -20", 'test -f fixed; echo "exit $?"'])(
  "the check %j keeps its failure",
  async (command) => {
    const t = sessionWith(["It is fine.", calls(write("fixed", "")), "Now it is."]);
    expect(await workUntil(t.session, { prompt: "Fix it", command })).toMatchObject({ status: "met", iterations: 2 });
    expect(saidIn(t.requests[1]).at(-1)).toContain("It stopped where `test -f fixed` failed.");
  },
);

test("an agent that gets nowhere is nudged, and its count goes on after a restart", async () => {
  const script = ({ turn }) => `Attempt ${turn}.`;
  const first = sessionWith(script, { store: await openStore() });
  expect((await workUntil(first.session, { prompt: "Fix it", command, maxIterations: 3 })).status).toBe("exhausted");
  expect(saidIn(first.requests[2]).map((text) => text.includes("repeating yourself"))).toEqual([false, false, true]);
  await first.session.close();

  const t = first.reopen(script);
  expect(await workUntil(t.session, { command, maxIterations: 4 })).toMatchObject({
    status: "exhausted",
    iterations: 4,
  });
  expect(t.requests).toHaveLength(1);
  expect((await workUntil(t.session, { prompt: "Another task", command: "true" })).iterations).toBe(1);
  expect(t.requests).toHaveLength(2);
});

test.each([
  ["DONE", true],
  ["All tests pass. **DONE**", true],
  ["DONE: the tests pass.", true],
  ["I will say DONE when the tests pass.", false],
  ["It is not DONE.", false],
  ["Tests still fail. Once they pass I will reply DONE.", false],
  ["I can't mark this as DONE", false],
  ["DONE is not reached yet.", false],
  ["DONE? No.", false],
  ["It did not build, and now it does. DONE", true],
  ["DONE: it will not crash again.", true],
  ["The change was UNDONE", false],
])("the reply %j says the marker: %s", async (reply, met) => {
  const result = await workUntil(sessionWith([reply]).session, { prompt: "go", marker: "DONE", maxIterations: 1 });
  expect(result.status).toBe(met ? "met" : "exhausted");
});

test("a marker may hold any characters", async () => {
  const marker = "<promise>$OK (1.0)</promise>";
  expect((await workUntil(sessionWith([`Finished${marker}`]).session, { prompt: "go", marker })).status).toBe("met");
});

test("a bound stops the work without a check", async () => {
  const t = sessionWith(() => calls(write("fixed", "")), { budget: { maxTokensTotal: 100 } });
  const result = await workUntil(t.session, { prompt: "go", command });
  expect(result).toMatchObject({ status: "stopped", turn: { status: "paused" } });
});
