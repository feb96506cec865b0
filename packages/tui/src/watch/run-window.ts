import type { ListedRun, WatchedService } from "./watched-service.js";

/** The most rows that a service gives at once. */
const MOST_ROWS = 500;

/** The part of the list that is in view, with one run selected. No other is read, however many there are. */
export class RunWindow {
  runs: readonly ListedRun[] = [];
  height = 0;
  #top = 0;
  /** Counted from the newest run, like `#top`. */
  #position = 0;
  #hasMore = false;

  constructor(
    private readonly service: WatchedService,
    readonly onlyWaiting: boolean,
  ) {}

  get selected(): ListedRun | undefined {
    return this.runs[this.#position - this.#top];
  }

  /** Such as `21–40, more below`. Empty if all are in view. */
  get place(): string {
    if (this.#top === 0 && !this.#hasMore) return "";
    const last = this.#top + this.runs.length;
    return `${this.#top + 1}–${last}${this.#hasMore ? ", more below" : ` of ${last}`}`;
  }

  resize(rows: number): void {
    const height = Math.min(MOST_ROWS, Math.max(1, rows));
    if (height === this.height) return;
    this.height = height;
    this.#select(this.#position);
  }

  /** The selection stays on its run when newer ones push that down, so that a key does not hit another. */
  load(): void {
    if (this.height === 0) return;
    const id = this.selected?.id;
    this.#select(this.#position);
    if (id === undefined || this.selected?.id === id) return;
    const from = Math.max(0, this.#top - this.height);
    const index = this.#list(from, Math.min(MOST_ROWS, 4 * this.height)).runs.findIndex((run) => run.id === id);
    if (index >= 0) this.#select(from + index);
  }

  move(step: number): void {
    this.#select(step === Infinity ? this.#count() - 1 : this.#position + step);
  }

  #select(position: number): void {
    this.#position = Math.max(0, position);
    this.#top = Math.max(Math.min(this.#top, this.#position), this.#position - this.height + 1);
    this.#read();
    if (this.runs.length < this.height && this.#top > 0) {
      this.#top = Math.max(0, this.#count() - this.height);
      this.#read();
    }
    this.#position = Math.max(0, Math.min(this.#position, this.#top + this.runs.length - 1));
  }

  #read(): void {
    ({ runs: this.runs, hasMore: this.#hasMore } = this.#list(this.#top, this.height));
  }

  /** A service does not count its runs, so the end is found by doubling and then halving. */
  #count(): number {
    const exists = (offset: number): boolean => this.#list(offset, 1).runs.length > 0;
    let [least, most] = [0, MOST_ROWS];
    while (exists(most - 1)) [least, most] = [most, 2 * most];
    while (most - least > MOST_ROWS) {
      const middle = Math.floor((least + most) / 2);
      if (exists(middle - 1)) least = middle;
      else most = middle;
    }
    return least + this.#list(least, MOST_ROWS).runs.length;
  }

  #list(offset: number, limit: number): ReturnType<WatchedService["runs"]["list"]> {
    return this.service.runs.list({ offset, limit, waiting: this.onlyWaiting });
  }
}
