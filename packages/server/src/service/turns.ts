/**
 * Lets one piece of background work go on in each round of the event loop. However many runs there are, a request then
 * waits for one of their steps, and not for a step of each.
 */
export class Turns {
  readonly #waiting: (() => void)[] = [];

  /** Resolves in the caller's turn. That comes soon and unconditionally, so there is nothing to abort. */
  next(): Promise<void> {
    return new Promise((resolve) => {
      if (this.#waiting.push(resolve) === 1) setImmediate(this.#give);
    });
  }

  readonly #give = (): void => {
    this.#waiting.shift()?.();
    if (this.#waiting.length > 0) setImmediate(this.#give);
  };
}
