import type { StreamedEvent } from "./numbered-reader.js";

const MOST_CHARACTERS = 512 * 1024;

/** The last events of a run, up to a size. Each has a position, which counts live events too. */
export class RecentEvents {
  /** The id of the last stored event that has been dropped. */
  droppedId = 0;
  readonly #events: StreamedEvent[] = [];
  #first = 0;
  #characters = 0;

  /** The position that the next event will have. */
  get end(): number {
    return this.#first + this.#events.length;
  }

  add(events: readonly StreamedEvent[]): void {
    // Room is made first, so that those who keep up always find the newest.
    if (this.#characters > MOST_CHARACTERS) this.#dropHalf();
    for (const event of events) {
      this.#events.push(event);
      this.#characters += event.json.length;
    }
  }

  /** The events from `position` on that come after the stored one with this id. Live ones count from `liveFrom`. */
  since(id: number, position: number, liveFrom: number): StreamedEvent[] {
    const start = Math.max(position, this.#first);
    const unseen = this.#events.slice(start - this.#first);
    const passed = unseen.findLastIndex((event) => event.id !== undefined && event.id <= id);
    return unseen.filter((event, index) => index > passed && (event.id !== undefined || start + index >= liveFrom));
  }

  #dropHalf(): void {
    let count = 0;
    for (const { id, json } of this.#events) {
      if (this.#characters <= MOST_CHARACTERS / 2) break;
      this.#characters -= json.length;
      this.droppedId = id ?? this.droppedId;
      count++;
    }
    this.#events.splice(0, count);
    this.#first += count;
  }
}
