import { after } from "../record/sleep.js";

/** Counts down an attempt's `timeout`. The time that a person takes to answer is not the stage's. */
export class StageClock {
  readonly #timeUp = new AbortController();
  #leftMs: number;
  /** The waits for a person, and one more unless the attempt is being made. It runs while there are none. */
  #holds = 1;
  #halt: (() => void) | undefined;

  constructor(timeoutMs: number) {
    this.#leftMs = timeoutMs;
  }

  /** Aborts when the time is up. */
  get signal(): AbortSignal {
    return this.#timeUp.signal;
  }

  async runDuring<T>(attempt: () => Promise<T>): Promise<T> {
    this.#release();
    try {
      return await attempt();
    } finally {
      this.#hold();
    }
  }

  async standDuring<T>(wait: () => Promise<T>): Promise<T> {
    this.#hold();
    try {
      return await wait();
    } finally {
      this.#release();
    }
  }

  #hold(): void {
    if (this.#holds++ === 0) this.#halt?.();
  }

  #release(): void {
    if (--this.#holds > 0) return;
    const since = performance.now();
    const clear = after(this.#leftMs, () => this.#timeUp.abort());
    this.#halt = () => {
      clear();
      this.#leftMs -= performance.now() - since;
    };
  }
}
