import { expect, test, vi } from "vitest";
import { calls, openStore, sessionWith, write } from "../../test/session.js";

const WRITE = calls(write("made.txt", "text"));
const pause = () => ({ decision: "pause" });

test("a session with an approver and no permissions asks", async () => {
  const approve = vi.fn(() => ({ decision: "deny" }));
  const { session, results } = sessionWith([WRITE, "Done."], { approve });
  await session.submit("Write.");
  expect(approve).toHaveBeenCalledOnce();
  expect(results()).toMatchObject([{ isError: true, content: expect.stringContaining("refused") }]);
});

test("a call that waits for approval does not run when its session is reopened with no permissions", async () => {
  const first = sessionWith([WRITE], { store: await openStore(), permissions: { mode: "ask" }, approve: pause });
  expect(await first.session.submit("Write.")).toMatchObject({ status: "paused", cause: "approval" });
  await first.session.close();
  const { session, results } = first.reopen(["Done."], { permissions: undefined, approve: undefined });
  await session.resume();
  expect(results()).toMatchObject([{ isError: true, content: expect.stringContaining("needs approval") }]);
});

test("a reopened session keeps its rules, until it is given others", async () => {
  const permissions = { mode: "full", deny: ["edit(made.txt)"] };
  const first = sessionWith(["Hello."], { store: await openStore(), permissions });
  await first.session.submit("Hello.");
  await first.session.close();
  const { session, results } = first.reopen([WRITE, "Done.", WRITE, "Done."], { permissions: undefined });
  await session.submit("Write.");
  expect(results().at(-1).isError).toBe(true);
  session.configure({ permissions: { mode: "full" } });
  await session.submit("Write again.");
  expect(results().at(-1).isError).toBeFalsy();
});
