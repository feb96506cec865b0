import { AuthenticationError } from "@attractor/llm";
import { expect, test } from "vitest";
import { calls, read, sessionWith } from "../../test/session.js";

const overloaded = { error: { status: 529 } };

test("a rate limit and a broken stream are retried visibly, and the broken stream is paid for", async () => {
  const t = sessionWith([{ error: { status: 429, retryAfterMs: 7 } }, { text: "Half", ...overloaded }, "Whole."]);
  expect(await t.session.submit("go")).toMatchObject({ status: "completed", text: "Whole.", spend: { tokens: 220 } });
  expect(t.eventsOf("retrying")).toMatchObject([{ attempt: 1, delayMs: 7 }, { attempt: 2 }]);
  expect(t.requests[2].messages).toEqual(t.requests[0].messages);
});

test("a provider that has never answered gets a few tries, and one that has gets many", async () => {
  const answered = new Set();
  const stranger = sessionWith(() => overloaded, { retry: { answered } });
  expect((await stranger.session.submit("go")).status).toBe("error");
  expect(stranger.requests).toHaveLength(4);

  await sessionWith(["Hi."], { retry: { answered } }).session.submit("go");
  const known = sessionWith(({ n }) => (n < 6 ? overloaded : "Done."), { retry: { answered } });
  expect((await known.session.submit("go")).status).toBe("completed");
});

test("a wait that would pass the deadline is not begun", async () => {
  const t = sessionWith([calls(read("a")), { error: { status: 429, retryAfterMs: 2 * 3_600_000 } }]);
  expect(await t.session.submit("go")).toMatchObject({ status: "error", error: { name: "RateLimitError" } });
});

test("a long wait can be interrupted", async () => {
  const t = sessionWith([{ error: { status: 429, retryAfterMs: 600_000 } }]);
  t.session.subscribe(({ type }) => type === "retrying" && t.session.interrupt());
  expect((await t.session.submit("go")).status).toBe("interrupted");
});

test("streams that keep breaking stop at the budget", async () => {
  const t = sessionWith(() => ({ text: "Half", ...overloaded }), { budget: { maxTokensTotal: 200 } });
  expect((await t.session.submit("go")).status).toBe("paused");
  expect(t.requests).toHaveLength(2);
});

test("a bad key surfaces at once, and the turn can be resumed", async () => {
  const t = sessionWith([{ error: { status: 401 } }, "Done."]);
  const result = await t.session.submit("go");
  expect(result.error).toBeInstanceOf(AuthenticationError);
  expect(t.eventsOf("error")).toMatchObject([{ name: "AuthenticationError" }]);
  expect((await t.session.resume()).status).toBe("completed");
  expect(t.requests).toHaveLength(2);
});

test("a reply that the provider marks as failed runs nothing, and is asked for only twice more", async () => {
  const t = sessionWith(() => ({ ...calls(read("a")), finishReason: "error" }));
  expect(await t.session.submit("go")).toMatchObject({ status: "error", spend: { tokens: 330 } });
  expect(t.eventsOf("tool_call_start")).toEqual([]);
});

test.each([
  ["no usage", { usage: { inputTokens: 0, outputTokens: 0 } }],
  ["only its output", { usage: { inputTokens: 0, outputTokens: 1 } }],
  ["only its input", { text: "word ".repeat(1000), usage: { inputTokens: 1, outputTokens: 0 } }],
  ["nothing before its streams break", { ...overloaded, usage: { inputTokens: 0, outputTokens: 0 } }],
])("a server that reports %s still reaches a bound", async (_what, fields) => {
  const reply = { ...calls(read("a")), ...fields };
  const t = sessionWith([reply, reply, reply], { budget: { maxTokensTotal: 1000 } });
  expect(await t.session.submit("go")).toMatchObject({ status: "paused", cause: "max_tokens_total" });
  expect(t.session.spend.costUsd).toBeGreaterThan(0);
});
