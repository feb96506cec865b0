import { StreamError } from "../errors/errors.js";
import type { Response } from "../model/response.js";
import type { StreamEvent } from "../model/stream-event.js";
import { BatchedStream } from "./batched-stream.js";

export const unfinishedStream = (): StreamError => new StreamError("The stream ended without a finish event.");

/** Reads a stream to its end, and returns the response that it finished with. */
export async function foldStream(stream: AsyncIterable<StreamEvent>): Promise<Response> {
  let response: Response | undefined;
  for await (const batch of BatchedStream.batchesOf(stream)) {
    for (const event of batch) {
      if (event.type === "error") throw event.error;
      if (event.type === "finish") response = event.response;
    }
  }
  if (!response) throw unfinishedStream();
  return response;
}
