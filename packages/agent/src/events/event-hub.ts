import { EventEmitter, on } from "node:events";
import type { SessionEvent } from "./session-event.js";

type EventListener = (event: SessionEvent) => void;

/** Delivers a session's events to callbacks and async iterators. */
export class EventHub {
  readonly #emitter = new EventEmitter().setMaxListeners(0);
  readonly #onListenerError: (error: unknown) => void;
  #ended = false;

  /** Events are also sent from stream callbacks, where a listener's exception would bring the process down. */
  constructor(onListenerError: (error: unknown) => void) {
    this.#onListenerError = onListenerError;
  }

  publish(event: SessionEvent): void {
    this.#emitter.emit("event", event);
  }

  subscribe(listener: EventListener): () => void {
    const guarded: EventListener = (event) => {
      try {
        listener(event);
      } catch (error) {
        this.#onListenerError(error);
      }
    };
    this.#emitter.on("event", guarded);
    return () => this.#emitter.off("event", guarded);
  }

  /** Buffers from this call on, not from the first `next()`. */
  iterate(): AsyncIterableIterator<SessionEvent> {
    return firstArguments(this.#ended ? [] : on(this.#emitter, "event", { close: ["end"] }));
  }

  end(): void {
    this.#ended = true;
    this.#emitter.emit("end");
    this.#emitter.removeAllListeners();
  }
}

async function* firstArguments(calls: AsyncIterable<SessionEvent[]> | SessionEvent[][]): AsyncGenerator<SessionEvent> {
  for await (const events of calls) yield* events;
}
