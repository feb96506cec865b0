import { expect, test, vi } from "vitest";
import { NetworkError, RateLimitError, RequestTimeoutError, retry } from "../index.js";
import { retryDelayMs } from "../internal.js";

const down = new NetworkError("down");

test("delays double up to the maximum, and end with the retries", () => {
  const policy = { maxRetries: 4, maxDelayMs: 5000, jitter: false };
  expect([0, 1, 2, 3, 4].map((retries) => retryDelayMs(down, retries, policy))).toEqual([
    1000,
    2000,
    4000,
    5000,
    undefined,
  ]);
});

test("jitter spreads a delay by half either way", () => {
  const delays = Array.from({ length: 200 }, () => retryDelayMs(down, 0));
  expect([Math.min(...delays) >= 500, Math.max(...delays) <= 1500, new Set(delays).size > 1]).toEqual([
    true,
    true,
    true,
  ]);
});

test("the provider's wait is used, unless it is above the maximum", () => {
  const waitFor = (retryAfterMs) => retryDelayMs(new RateLimitError("slow", { provider: "p", retryAfterMs }), 0);
  expect([waitFor(7000), waitFor(61_000)]).toEqual([7000, undefined]);
});

test.each([
  ["a transient error", down, {}, 3],
  ["nothing with maxRetries 0", down, { maxRetries: 0 }, 1],
  ["no timeout", new RequestTimeoutError("slow"), {}, 1],
  ["a timeout if shouldRetry says so", new RequestTimeoutError("slow"), { shouldRetry: () => true }, 3],
  ["no bug of the caller's", new TypeError("bug"), {}, 1],
])("retries %s", async (_what, error, policy, tries) => {
  const call = vi.fn(() => Promise.reject(error));
  await expect(retry(call, { baseDelayMs: 1, ...policy })).rejects.toBe(error);
  expect(call).toHaveBeenCalledTimes(tries);
});

test("an abort ends the wait", async () => {
  const controller = new AbortController();
  const policy = {
    baseDelayMs: 60_000,
    abortSignal: controller.signal,
    onRetry: () => setImmediate(() => controller.abort()),
  };
  await expect(retry(() => Promise.reject(down), policy)).rejects.toMatchObject({ name: "AbortError" });
});
