import type { RunEvent } from "@attractor/pipeline";
import { createParser } from "eventsource-parser";

/** The server writes something more often than this, so a silent connection is a dead one. */
const SILENCE_MS = 45_000;

export type OpenStream = (lastEventId: string | undefined, signal: AbortSignal) => Promise<Response>;

/** A run's events, over as many connections as it takes. Each goes on after the last whole event of the one before. */
export class EventFeed {
  #lastEventId: string | undefined;

  constructor(private readonly open: OpenStream) {}

  /** Resolves when the server has no more to say for now, and rejects if the connection breaks. */
  async read(onEvent: (event: RunEvent) => void, signal: AbortSignal): Promise<void> {
    const parser = createParser({
      onEvent: ({ id, data }) => {
        this.#lastEventId = id ?? this.#lastEventId;
        onEvent(JSON.parse(data));
      },
    });
    const hangUp = new AbortController();
    let watchdog = setTimeout(() => hangUp.abort(), SILENCE_MS);
    try {
      const { body } = await this.open(this.#lastEventId, AbortSignal.any([signal, hangUp.signal]));
      const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
      for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
        clearTimeout(watchdog);
        watchdog = setTimeout(() => hangUp.abort(), SILENCE_MS);
        parser.feed(chunk.value);
      }
    } finally {
      clearTimeout(watchdog);
      hangUp.abort();
    }
  }
}
