// Tells a missing login, a spent plan or a rate limit from an agent's other errors. Agents keep to the protocol's
// codes only in part, so their own words count too.
import { RequestError } from "@agentclientprotocol/sdk";
import { clip, messageOf } from "@attractor/agent/internal";
import * as z from "zod";

export interface Trouble {
  readonly kind: "login" | "limit" | "too_long" | "other";
  readonly message: string;
  /** When a limit ends, if it says, in milliseconds since the epoch. */
  readonly resetsAt?: number;
}

/** The protocol's own, and the HTTP statuses that some agents use as codes. */
const LOGIN_CODES = [-32000, 401];
const LIMIT_CODES = [-32003, 429];
const MESSAGE_LENGTH = 800;
const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;
const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: MINUTE_MS, h: 60 * MINUTE_MS, d: DAY_MS };

const LOGIN =
  /authenticat\w+[ _](required|failed|error)|not (logged|signed) in|run \/login|(log|sign) ?in (again|required)|invalid (x-)?api.key|api key (is )?(not valid|missing)|unauthorized/i;
const LIMIT =
  /(usage|rate|session|weekly|hour).?limit|hit your .{0,20}limit|too many requests|quota|resource.exhausted|exhausted your|credit balance|(status|code|error):? 429/i;
const TOO_LONG = /prompt is too long|context.(length|window).{0,20}exceed|exceeds? .{0,30}context (length|window)/i;
/** Some agents say it as if it were their reply. */
const SAID_AS_REPLY =
  /^(You['’]ve hit your .{0,20}limit|Claude (AI )?usage limit reached|Not logged in|Invalid API key|Credit balance is too low|API Error: \d{3})/;

const failedThreadSchema = z.object({
  codex: z.object({ threadStatus: z.object({ type: z.literal("systemError") }) }),
});

export function troubleOf(error: unknown, now = Date.now()): Trouble {
  const { data, code = 0 } = error instanceof RequestError ? error : {};
  const details = typeof data === "string" ? data : (JSON.stringify(data ?? undefined) ?? "");
  const message = clip(`${messageOf(error)} ${details}`.trim(), MESSAGE_LENGTH);
  if (LIMIT_CODES.includes(code) || LIMIT.test(message))
    return { kind: "limit", message, resetsAt: resetIn(message, now) };
  if (LOGIN_CODES.includes(code) || LOGIN.test(message)) return { kind: "login", message };
  return { kind: TOO_LONG.test(message) ? "too_long" : "other", message };
}

export function isErrorText(reply: string): boolean {
  return reply.length < MESSAGE_LENGTH && SAID_AS_REPLY.test(reply.trim());
}

/** Codex ends a turn that has failed like any other, after this notice and with the error as its text. */
export function announcesError(meta: unknown): boolean {
  return failedThreadSchema.safeParse(meta).success;
}

/** `limit reached|1762952400`, `try again in 2h 5m`, or `resets 1:30am (Asia/Dhaka)`. A day by name is not read. */
function resetIn(message: string, now: number): number | undefined {
  const seconds = /(?:\||resets_?at\W+)(\d{10})\b/i.exec(message)?.[1];
  if (seconds) return Number(seconds) * 1000;
  const instant = Date.parse(/resets_?at\W+(\d{4}-[\w:.+-]+)/i.exec(message)?.[1] ?? "");
  if (instant) return instant;

  const span = /(?:again|retry|resets?) (?:in|after) ((?:[\d.]+ ?[a-z]+,? ?(?:and )?)+)/i.exec(message)?.[1] ?? "";
  const parts = [...span.toLowerCase().matchAll(/(\d+(?:\.\d+)?) ?(ms|[smhd])/g)];
  if (parts.length > 0)
    return parts.reduce((at, [, count, unit = ""]) => at + Number(count) * (UNIT_MS[unit] ?? 0), now);

  const clock = /(?:again at|resets?(?: at)?) (\d\d?)(?::(\d\d))? ?([ap])m\b(?: \(([\w/+-]+)\))?/i.exec(message);
  if (!clock) return undefined;
  const [, hour, minute = "0", half, timeZone] = clock;
  const wanted = ((Number(hour) % 12) + (half?.toLowerCase() === "p" ? 12 : 0)) * 60 + Number(minute);
  const current = minuteOfDay(now, timeZone);
  if (current === undefined) return undefined;
  // A time that has only just passed is the agent's clock against ours, and not tomorrow's.
  const ahead = ((wanted - current + 1440 + 10) % 1440) - 10;
  return now + Math.max(ahead, 1) * MINUTE_MS;
}

function minuteOfDay(now: number, timeZone: string | undefined): number | undefined {
  try {
    const [hour, minute] = new Date(now).toLocaleTimeString("en-GB", { timeZone, hourCycle: "h23" }).split(":");
    return Number(hour) * 60 + Number(minute);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
