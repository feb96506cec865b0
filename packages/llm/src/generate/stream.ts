import type { Response } from "../model/response.js";
import { BatchedStream, type Batches } from "../streaming/batched-stream.js";
import { StreamAccumulator } from "../streaming/stream-accumulator.js";
import { StreamRun } from "./stream-run.js";
import type { GenerateEvent, GenerateOptions, GenerateResult } from "./types.js";

/** A generation in progress. Read it once, as events or as `textStream`. Leaving the loop early closes the connection. */
export interface StreamResult extends AsyncIterable<GenerateEvent> {
  /** Only the pieces of text. */
  readonly textStream: AsyncIterable<string>;
  /** The current step's reply so far. Undefined before its first event. */
  readonly partialResponse: Response | undefined;
  /** The last reply. This reads the stream to its end, as `result` does. */
  response(): Promise<Response>;
  /** What `generate` would have returned. This reads the stream to its end, and a loop still gets every event. */
  result(): Promise<GenerateResult>;
}

/** Like `generate`, but gives events as they come. The request is sent when the result is first read. */
export function stream(options: GenerateOptions): StreamResult {
  const run = new StreamRun(options);
  const accumulator = new StreamAccumulator();
  let finished: Response | undefined;
  let hasEvents = false;
  let events: BatchedStream<GenerateEvent> | undefined;

  function accumulate(batch: readonly GenerateEvent[]): void {
    hasEvents ||= batch.length > 0;
    for (const event of batch) accumulator.process(event);
  }

  async function* textOf(batches: Batches<GenerateEvent>): Batches<string> {
    for await (const batch of batches) {
      accumulate(batch);
      yield batch.filter((event) => event.type === "text_delta").map(({ delta }) => delta);
    }
  }

  async function result(): Promise<GenerateResult> {
    const outcome = await run.result();
    finished = outcome.response;
    return outcome;
  }

  const hooks = { signal: options.abortSignal, interrupt: run.interrupt };
  return {
    [Symbol.asyncIterator]() {
      events = new BatchedStream(run.take(), { ...hooks, onRead: accumulate });
      return events;
    },
    textStream: { [Symbol.asyncIterator]: () => new BatchedStream(textOf(run.take()), hooks) },
    get partialResponse() {
      events?.reportRead();
      return hasEvents ? accumulator.response() : finished;
    },
    response: async () => (await result()).response,
    result,
  };
}
