/** A limit on work that is counted, not timed, so that a pipeline gets the same answer on every machine. */
export class WorkLimit {
  #left: number;

  constructor(units: number) {
    this.#left = units;
  }

  get exhausted(): boolean {
    return this.#left < 0;
  }

  /** Whether this much more could be afforded. */
  spend(units = 1): boolean {
    this.#left -= units;
    return this.#left >= 0;
  }
}
