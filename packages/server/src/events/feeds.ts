import type { RunEvent } from "@attractor/pipeline";
import type { StreamedEvent } from "./numbered-reader.js";
import { type FeedParts, type FollowOptions, RunFeed } from "./run-feed.js";

/** A feed for each run that somebody follows, for as long as somebody does. */
export class Feeds {
  readonly #parts: FeedParts;
  readonly #byRun = new Map<string, RunFeed>();
  readonly #subscribers = new Map<RunFeed, number>();

  constructor(parts: FeedParts) {
    this.#parts = parts;
  }

  hear(event: RunEvent): void {
    this.#byRun.get(event.runId)?.hear(event);
    if (event.type === "child") this.hear(event.event);
  }

  async *follow(runId: string, options: FollowOptions): AsyncGenerator<readonly StreamedEvent[]> {
    const known = this.#byRun.get(runId);
    // A run that had stopped may have been resumed since.
    const feed = known && !known.hasEnded ? known : new RunFeed(runId, this.#parts);
    this.#byRun.set(runId, feed);
    this.#subscribers.set(feed, (this.#subscribers.get(feed) ?? 0) + 1);
    try {
      yield* feed.follow(options);
    } finally {
      this.#leave(runId, feed);
    }
  }

  close(): void {
    for (const feed of this.#subscribers.keys()) feed.close();
  }

  #leave(runId: string, feed: RunFeed): void {
    const left = (this.#subscribers.get(feed) ?? 0) - 1;
    this.#subscribers.set(feed, left);
    if (left > 0) return;
    feed.close();
    this.#subscribers.delete(feed);
    if (this.#byRun.get(runId) === feed) this.#byRun.delete(runId);
  }
}
