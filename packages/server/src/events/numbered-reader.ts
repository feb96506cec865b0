import type { RunEvent } from "@attractor/pipeline";
import { RunEventReader } from "@attractor/pipeline/internal";
import type { Store } from "@attractor/store";

/** An event on its way to a subscriber. */
export interface StreamedEvent {
  /** A stored event's place in the run, from 1. A live one, such as a token, has none. */
  readonly id?: number;
  readonly event: RunEvent;
  /** The event as JSON, written once for all subscribers. */
  readonly json: string;
}

/** So many are read in one turn. */
const BATCH = 128;

/** Reads a run's stored events a batch at a time, and numbers them. */
export class NumberedReader {
  /** The id of the last event that was read. */
  lastId = 0;
  /** The last batch held all that was stored. */
  isCaughtUp = false;
  readonly #reader: RunEventReader;
  #unread: Iterator<RunEvent> | undefined;

  constructor(store: Store, runId: string) {
    this.#reader = new RunEventReader(store, runId);
  }

  /** The next batch, without the events up to the id `after`. */
  read(after = 0): StreamedEvent[] {
    const isFresh = this.#unread === undefined;
    const unread = this.#unread ?? this.#reader.read();
    const batch: StreamedEvent[] = [];
    this.#unread = unread;
    for (let count = 0; count < BATCH && this.#unread; count++) {
      const next = unread.next();
      if (next.done) this.#unread = undefined;
      else if (++this.lastId > after) batch.push(streamed(next.value, this.lastId));
    }
    this.isCaughtUp = isFresh && this.#unread === undefined;
    return batch;
  }
}

export function streamed(event: RunEvent, id?: number): StreamedEvent {
  return { id, event, json: JSON.stringify(event) };
}
