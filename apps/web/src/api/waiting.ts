/** Waits for a time, or without one for ever, and ends early if the signal aborts. */
export function pause(ms: number | undefined, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = ms === undefined ? undefined : setTimeout(end, ms);
    function end(): void {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
      resolve();
    }
    signal.addEventListener("abort", end);
    if (signal.aborted) end();
  });
}

/** Lets a loop sleep until it has something to do. A ring while it is at work is kept for its next wait. */
export class Bell {
  #rung = new AbortController();

  readonly ring = (): void => this.#rung.abort();

  async wait(ms: number | undefined, signal: AbortSignal): Promise<void> {
    await pause(ms, AbortSignal.any([signal, this.#rung.signal]));
    this.#rung = new AbortController();
  }
}
