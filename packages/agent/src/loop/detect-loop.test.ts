import { expect, test } from "vitest";
import { call, calls, edit, read, saidIn, sessionWith, shell, tool } from "../../test/session.js";

async function warningsFor(toolCalls, options) {
  const t = sessionWith([...toolCalls.map((one) => calls(one)), "Done."], { files: { f: "text" }, ...options });
  expect((await t.session.submit("go")).status).toBe("completed");
  const warnings = t.eventsOf("loop_detection").map(({ message }) => message);
  expect(saidIn(t.requests.at(-1)).slice(1)).toEqual(warnings);
  return warnings;
}

const times = (count, ...cycle) => Array(count).fill(cycle).flat();

test("polling whose output advances is no loop", async () => {
  let step = 0;
  expect(await warningsFor(times(12, call("status")), { tools: [tool("status", () => `${step++}%`)] })).toEqual([]);
});

test("a cycle of three with the same results earns one warning", async () => {
  const warnings = await warningsFor(times(5, read("f"), edit("f", "absent", "x"), shell("echo failed; exit 1")));
  expect(warnings).toEqual([expect.stringContaining("a cycle of 3 calls")]);
});

test("a new episode earns a new warning", async () => {
  const toolCalls = [...times(5, read("f")), read("other"), ...times(4, read("f"))];
  expect(await warningsFor(toolCalls, { loopDetectionWindow: 4 })).toHaveLength(2);
});

test("waiting on purpose is exempt, and detection can be switched off", async () => {
  expect(await warningsFor(times(3, shell("sleep 0.01"), read("f")), { loopDetectionWindow: 4 })).toEqual([]);
  expect(await warningsFor(times(11, read("f")), { enableLoopDetection: false })).toEqual([]);
});
