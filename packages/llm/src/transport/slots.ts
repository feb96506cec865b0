import { untilAborted } from "../errors/abort.js";

/** Lets a limited number of requests run at a time, in the order in which they asked. */
export class Slots {
  #free: number;
  readonly #waiting = new Set<() => void>();

  constructor(count: number) {
    this.#free = count;
  }

  /** Waits for a slot, and holds it until `signal` is aborted. */
  async holdUntil(signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const granted = new Promise<void>((resolve) => {
      const take = (): void => {
        this.#free--;
        resolve();
      };
      signal.addEventListener("abort", () => this.#waiting.delete(take) || this.#release(), { once: true });
      if (this.#free > 0) take();
      else this.#waiting.add(take);
    });
    await untilAborted(granted, signal);
  }

  #release(): void {
    this.#free++;
    const [next] = this.#waiting;
    if (!next) return;
    this.#waiting.delete(next);
    next();
  }
}
