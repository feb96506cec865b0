import { setMaxListeners } from "node:events";

/** Lets a session do one thing at a time, and stops that thing on request. */
export class Activity {
  readonly #onInterrupt: () => void;
  #current: { readonly controller: AbortController; readonly done: Promise<unknown> } | undefined;

  constructor(onInterrupt: () => void) {
    this.#onInterrupt = onInterrupt;
  }

  get isBusy(): boolean {
    return this.#current !== undefined;
  }

  /** Runs `work` with a signal that both `outer` and `interrupt()` abort. */
  run<T>(outer: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.#current) throw new Error("The session is busy. Use steer() or followUp(), or wait for the turn to end.");
    const controller = new AbortController();
    // Each of a reply's reads listens, and there may be any number of them.
    setMaxListeners(0, controller.signal);
    const interrupt = (): void => this.interrupt();
    outer?.addEventListener("abort", interrupt, { once: true });
    // The work starts a tick later, so that a listener of its first event already finds the session busy.
    const running = Promise.resolve()
      .then(() => work(controller.signal))
      .finally(() => {
        outer?.removeEventListener("abort", interrupt);
        this.#current = undefined;
      });
    this.#current = { controller, done: Promise.allSettled([running]) };
    if (outer?.aborted) interrupt();
    return running;
  }

  interrupt(): void {
    this.#current?.controller.abort();
    this.#onInterrupt();
  }

  /** Interrupts, and waits until the work has stopped, however it ends. */
  async stop(): Promise<void> {
    this.interrupt();
    await this.#current?.done;
  }
}
