import type { RunEvent } from "@attractor/pipeline";
import type { Store } from "@attractor/store";
import { Bell } from "../service/bell.js";
import type { Turns } from "../service/turns.js";
import { isTransient } from "./is-transient.js";
import { NumberedReader, type StreamedEvent, streamed } from "./numbered-reader.js";
import { RecentEvents } from "./recent-events.js";

const POLL_MS = 200;

/** Which of a run's events to follow. */
export interface FollowOptions {
  /** The id of the last event that the subscriber has. By default it gets them from the first. */
  readonly after?: number;
  /** Whether to send the events that are never stored, such as tokens. The default is true. */
  readonly live?: boolean;
  readonly signal: AbortSignal;
}

export interface FeedParts {
  readonly store: Store;
  readonly turns: Turns;
  /** Whether more events will come without anybody's asking. */
  goesOn(runId: string): boolean;
}

/**
 * One reader of a run's journal, shared by its subscribers. It keeps the latest events and waits for nobody: a
 * subscriber who has fallen behind those reads the journal for itself, at its own pace.
 */
export class RunFeed {
  readonly #runId: string;
  readonly #parts: FeedParts;
  readonly #reader: NumberedReader;
  readonly #recent = new RecentEvents();
  readonly #stop = new AbortController();
  readonly #stored = new Bell();
  readonly #added = new Bell();
  /** The run has stored something since the last read. */
  #isBehind = false;
  #end: { readonly error?: unknown } | undefined;

  constructor(runId: string, parts: FeedParts) {
    this.#runId = runId;
    this.#parts = parts;
    this.#reader = new NumberedReader(parts.store, runId);
    this.#pump().then(
      () => this.#finish({}),
      (error: unknown) => this.#finish({ error }),
    );
  }

  get hasEnded(): boolean {
    return this.#end !== undefined;
  }

  /** Takes an event from the run itself, if this process runs it. */
  hear(event: RunEvent): void {
    if (!isTransient(event)) {
      this.#isBehind = true;
      this.#stored.ring();
    } else if (this.#reader.isCaughtUp) {
      // A token must not pass the stored events that came before it.
      while (this.#isBehind || !this.#reader.isCaughtUp) this.#read();
      this.#add([streamed(event)]);
    }
  }

  async *follow({ after = 0, live = true, signal }: FollowOptions): AsyncGenerator<readonly StreamedEvent[]> {
    const liveFrom = live ? this.#recent.end : Number.POSITIVE_INFINITY;
    let [lastId, position] = [after, 0];
    let ownReader: NumberedReader | undefined;
    while (!signal.aborted && !this.#stop.signal.aborted) {
      let batch: StreamedEvent[] = [];
      if (lastId < this.#recent.droppedId) {
        await this.#parts.turns.next();
        if (this.#stop.signal.aborted) return;
        ownReader ??= new NumberedReader(this.#parts.store, this.#runId);
        batch = ownReader.read(lastId);
        // The run has been deleted.
        if (ownReader.isCaughtUp && ownReader.lastId < this.#recent.droppedId) return;
      } else if (position < this.#recent.end) {
        batch = this.#recent.since(lastId, position, liveFrom);
        position = this.#recent.end;
      } else if (this.#end) {
        if ("error" in this.#end) throw this.#end.error;
        return;
      } else await this.#added.wait(signal);
      lastId = batch.findLast(({ id }) => id !== undefined)?.id ?? lastId;
      if (batch.length > 0) yield batch;
    }
  }

  close(): void {
    this.#stop.abort();
  }

  async #pump(): Promise<void> {
    const { signal } = this.#stop;
    for (await this.#parts.turns.next(); !signal.aborted; await this.#parts.turns.next()) {
      // Asked first, since a run that has stopped by now has stored all that it will.
      const goesOn = this.#parts.goesOn(this.#runId);
      this.#read();
      if (!this.#reader.isCaughtUp) continue;
      if (!goesOn) return;
      await this.#stored.wait(signal, POLL_MS);
    }
  }

  #read(): void {
    this.#isBehind = false;
    this.#add(this.#reader.read());
  }

  #add(events: readonly StreamedEvent[]): void {
    if (events.length === 0) return;
    this.#recent.add(events);
    this.#added.ring();
  }

  #finish(end: { readonly error?: unknown }): void {
    this.#end = end;
    this.#added.ring();
  }
}
