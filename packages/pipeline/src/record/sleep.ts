import { setTimeout } from "node:timers/promises";

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Waits for any length of time. It rejects if the signal aborts. */
export async function sleep(ms: number, signal: AbortSignal): Promise<void> {
  for (let left = ms; left > 0; left -= LONGEST_TIMER_MS) {
    await setTimeout(Math.min(left, LONGEST_TIMER_MS), undefined, { signal });
  }
}

/** Calls `action` after a time, unless the returned function is called first. */
export function after(ms: number, action: () => void): () => void {
  const cancelled = new AbortController();
  sleep(ms, cancelled.signal).then(action, () => undefined);
  return () => cancelled.abort();
}
