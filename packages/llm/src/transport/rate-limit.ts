import { withoutUndefined } from "../model/json.js";
import type { RateLimitInfo } from "../model/response.js";
import type { HeaderLookup } from "./transport.js";

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Anthropic gives a time, and OpenAI a duration such as "6m0s". */
function resetTime(value: string): string | undefined {
  const spans = [...value.matchAll(/([\d.]+)(ms|s|m|h)/g)];
  const waitMs = spans.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
  const time = new Date(spans.length > 0 ? Date.now() + waitMs : /^\d{4}-/.test(value) ? value : Number.NaN);
  return Number.isNaN(time.getTime()) ? undefined : time.toISOString();
}

export function rateLimitOf(headers: HeaderLookup): RateLimitInfo | undefined {
  const read = (what: string, figure: string): string | null =>
    headers.get(`x-ratelimit-${figure}-${what}`) ??
    headers.get(`anthropic-ratelimit-${what}-${figure}`) ??
    headers.get(`anthropic-ratelimit-input-${what}-${figure}`);
  const count = (what: string, figure: string): number | undefined => {
    const value = Number.parseInt(read(what, figure) ?? "", 10);
    return Number.isNaN(value) ? undefined : value;
  };
  const info = withoutUndefined({
    requestsRemaining: count("requests", "remaining"),
    requestsLimit: count("requests", "limit"),
    tokensRemaining: count("tokens", "remaining"),
    tokensLimit: count("tokens", "limit"),
    resetAt: resetTime(read("requests", "reset") ?? read("tokens", "reset") ?? ""),
  });
  return Object.keys(info).length > 0 ? info : undefined;
}
