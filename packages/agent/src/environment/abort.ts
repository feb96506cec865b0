// Waiting for work that may ignore its signal.

/** Rejects as soon as the signal aborts, without waiting for the work. */
export function unlessAborted<Result>(work: Result | Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal.reason);
    if (signal.aborted) onAbort();
    signal.addEventListener("abort", onAbort);
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", onAbort));
  });
}

/** Resolves to `instead` if the work goes on for `graceMs` after the signal aborts. */
export function withGrace<T>(work: () => Promise<T>, signal: AbortSignal, graceMs: number, instead: T): Promise<T> {
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const onAbort = (): void => {
      timer = setTimeout(resolve, graceMs, instead);
    };
    signal.addEventListener("abort", onAbort);
    work()
      .then(resolve, reject)
      .finally(() => {
        signal.removeEventListener("abort", onAbort);
        clearTimeout(timer);
      });
  });
}
