import type { ListedRun, Runs } from "@attractor/pipeline";

/** The most rows that are read at once. */
const MOST_ROWS = 500;

/** The part of the list that is in view, with one run selected. No other is read, however many there are. */
export class RunWindow {
  runs: readonly ListedRun[] = [];
  isLoaded = false;
  #top = 0;
  /** Counted from the newest run, like `#top`. */
  #position = 0;
  #hasMore = false;

  constructor(
    private readonly source: Runs,
    readonly onlyWaiting: boolean,
    public height = 0,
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

  /** Says whether the height has changed. Then it must be loaded again. */
  resize(rows: number): boolean {
    const before = this.height;
    this.height = Math.min(MOST_ROWS, Math.max(1, rows));
    return this.height !== before;
  }

  /** The selection stays on its run when newer ones push that down, so that a key does not hit another. */
  async load(): Promise<void> {
    if (this.height === 0) return;
    const id = this.selected?.runId;
    await this.#select(this.#position);
    if (id === undefined || this.selected?.runId === id) return;
    const from = Math.max(0, this.#top - this.height);
    const index = (await this.#list(from, Math.min(MOST_ROWS, 4 * this.height))).findIndex(({ runId }) => runId === id);
    if (index >= 0) await this.#select(from + index);
  }

  async move(step: number): Promise<void> {
    await this.#select(step === Infinity ? (await this.#count()) - 1 : this.#position + step);
  }

  async #select(wanted: number): Promise<void> {
    const { height } = this;
    const position = Math.max(0, wanted);
    let top = Math.max(Math.min(this.#top, position), position - height + 1);
    let runs = await this.#list(top, height + 1);
    if (runs.length < height && top > 0) {
      top = Math.max(0, (await this.#count()) - height);
      runs = await this.#list(top, height + 1);
    }
    this.runs = runs.slice(0, height);
    this.isLoaded = true;
    this.#hasMore = runs.length > height;
    this.#top = top;
    this.#position = Math.max(0, Math.min(position, top + this.runs.length - 1));
  }

  /** Runs are not counted anywhere, so the end is found by doubling and then halving. */
  async #count(): Promise<number> {
    const exists = async (offset: number): Promise<boolean> => (await this.#list(offset, 1)).length > 0;
    let [least, most] = [0, MOST_ROWS];
    while (await exists(most - 1)) [least, most] = [most, 2 * most];
    while (most - least > MOST_ROWS) {
      const middle = Math.floor((least + most) / 2);
      if (await exists(middle - 1)) least = middle;
      else most = middle;
    }
    return least + (await this.#list(least, MOST_ROWS)).length;
  }

  #list(offset: number, limit: number): Promise<ListedRun[]> {
    return this.source.list({ offset, limit, waiting: this.onlyWaiting });
  }
}
