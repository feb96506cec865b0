import { StreamRun } from "../generate/stream-run.js";
import type { GenerateEvent } from "../generate/types.js";
import { BatchedStream, type Batches } from "../streaming/batched-stream.js";
import { type ObjectOptions, type ObjectResult, ObjectTask } from "./generate-object.js";
import { PartialJson } from "./partial-json.js";

/** A value of which any part may be missing, and any string unfinished. */
export type DeepPartial<T> = T extends readonly (infer Item)[]
  ? DeepPartial<Item>[]
  : T extends object
    ? { [Key in keyof T]?: DeepPartial<T[Key]> }
    : T extends string
      ? string
      : T;

/** An object in progress. The partial values are not validated. The loop throws if the whole one does not match. */
export interface StreamObjectResult<Output, Input = Output> extends AsyncIterable<DeepPartial<Input>> {
  /** The whole, validated value. This reads the stream to its end, and a loop still gets the partial ones. */
  object(): Promise<Output>;
  /** What `generateObject` would have returned. */
  result(): Promise<ObjectResult<Output>>;
}

/**
 * A snapshot copies every list and object that is still open. It is made only when enough text has come to pay for that,
 * which keeps the whole stream linear: small values update with every piece, and very long lists less often.
 */
const COPIES_PER_CHARACTER = 8;

/** Like `generateObject`, but also gives the value as it grows. */
export function streamObject<Output = unknown, Input = Output>(
  options: ObjectOptions<Output, Input>,
): StreamObjectResult<Output, Input> {
  const task = new ObjectTask<Output>(options);
  const run = new StreamRun(task.options);
  let reading: Promise<ObjectResult<Output>> | undefined;
  const result = (): Promise<ObjectResult<Output>> => (reading ??= run.result().then((done) => task.read(done)));

  async function* partials(batches: Batches<GenerateEvent>): Batches<unknown> {
    let json = new PartialJson();
    let credit = 0;
    let streamedLength = 0;
    for await (const batch of batches) {
      for (const event of batch) {
        if (options.abortSignal?.aborted) break;
        if (event.type === "step_finish") [json, streamedLength] = [new PartialJson(), 0];
        if (event.type !== "text_delta") continue;
        json.write(event.delta);
        streamedLength += event.delta.length;
        credit += event.delta.length * COPIES_PER_CHARACTER;
        if (!json.hasChanged || credit < json.snapshotCost) continue;
        credit = 0;
        const partial = task.unwrap(json.snapshot());
        if (partial !== undefined) yield [partial];
      }
    }
    const { text } = await result();
    // The lengths differ if some of what was streamed proved to be reasoning.
    const isStale = json.hasChanged || json.hasSkippedNull || streamedLength !== text.length;
    if (isStale || task.unwrap(json.snapshot()) === undefined) yield [task.valueIn(text)];
  }

  return {
    // The partial values are what the model wrote, taken on trust until the end.
    [Symbol.asyncIterator]: () =>
      new BatchedStream(partials(run.take()) as Batches<DeepPartial<Input>>, { interrupt: run.interrupt }),
    object: async () => (await result()).output,
    result,
  };
}
