import { startTimer, throwIfAborted, untilAborted } from "../errors/abort.js";
import { SDKError } from "../errors/errors.js";

/** When and how often a failed call is tried again. */
export interface RetryPolicy {
  /** Tries after the first. Default 2. */
  maxRetries?: number;
  /** Default 1,000. */
  baseDelayMs?: number;
  /** Default 60,000. If the provider asks for a longer wait, its error is thrown at once. */
  maxDelayMs?: number;
  /** Default 2. */
  backoffMultiplier?: number;
  /** Spreads each delay by half its length either way. Default true. */
  jitter?: boolean;
  /** Replaces the error's own `retryable`. */
  shouldRetry?(error: SDKError): boolean;
  /** Called before each wait. `attempt` counts the retries from 1. */
  onRetry?(error: SDKError, attempt: number, delayMs: number): void;
  abortSignal?: AbortSignal;
}

/** How long to wait after `error`, when `retries` have been made so far; or undefined, to give up. */
export function retryDelayMs(error: SDKError, retries: number, policy: RetryPolicy = {}): number | undefined {
  const { maxRetries = 2, baseDelayMs = 1000, maxDelayMs = 60_000, backoffMultiplier = 2, jitter = true } = policy;
  if (!(retries < maxRetries && (policy.shouldRetry?.(error) ?? error.retryable))) return undefined;
  if (error.retryAfterMs !== undefined) return error.retryAfterMs <= maxDelayMs ? error.retryAfterMs : undefined;
  const delay = Math.min(baseDelayMs * backoffMultiplier ** retries, maxDelayMs);
  return Math.round(jitter ? delay * (0.5 + Math.random()) : delay);
}

/** Waits until the next try is due, or throws `error` if there is to be none. */
export async function backOff(error: unknown, retries: number, policy: RetryPolicy): Promise<void> {
  if (!(error instanceof SDKError) || policy.abortSignal?.aborted) throw error;
  const delayMs = retryDelayMs(error, retries, policy);
  if (delayMs === undefined) throw error;
  policy.onRetry?.(error, retries + 1, delayMs);
  let timer: NodeJS.Timeout | undefined;
  const elapsed = new Promise<void>((resolve) => {
    timer = startTimer(delayMs, resolve);
  });
  await untilAborted(elapsed, policy.abortSignal).finally(() => clearTimeout(timer));
}

/** Calls `call` until it succeeds or the policy gives up. Only this library's errors are retried. */
export async function retry<T>(call: () => Promise<T>, policy: RetryPolicy = {}): Promise<T> {
  for (let retries = 0; ; retries++) {
    throwIfAborted(policy.abortSignal);
    try {
      return await call();
    } catch (error) {
      await backOff(error, retries, policy);
    }
  }
}
