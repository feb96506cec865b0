import { RequestError } from "@agentclientprotocol/sdk";
import { expect, it } from "vitest";
import { troubleOf } from "./trouble.js";

const NOW = Date.parse("2026-03-02T12:00:00Z");

it.each([
  ["Claude AI usage limit reached|1772460000", "2026-03-02T14:00:00.000Z"],
  ["You've hit your limit · resets 1:30am (Asia/Dhaka)", "2026-03-02T19:30:00.000Z"],
  ["You've hit your limit · resets 12pm (UTC)", "2026-03-02T12:01:00.000Z"],
  ["You've hit your usage limit. Try again in 2 hours 5 minutes.", "2026-03-02T14:05:00.000Z"],
  ["Quota exhausted. Your quota will reset after 1h2m3s.", "2026-03-02T13:02:03.000Z"],
  [new RequestError(-32003, "Spent", { resetsAt: "2026-03-03T01:00:00Z" }), "2026-03-03T01:00:00.000Z"],
  ["You've hit your limit · resets Apr 23 at 4pm (America/Recife)", undefined],
  ["You've hit your limit · resets 4pm (No/Where)", undefined],
])("reads when a limit ends: %s", (error, end) => {
  const { kind, resetsAt } = troubleOf(error, NOW);
  expect(kind).toBe("limit");
  expect(resetsAt && new Date(resetsAt).toISOString()).toBe(end);
});
