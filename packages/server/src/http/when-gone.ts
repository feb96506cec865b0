import type { ServerResponse } from "node:http";

/** Aborts when nobody waits for this response any more. */
export function whenGone(outgoing: ServerResponse): AbortSignal {
  const gone = new AbortController();
  if (outgoing.destroyed) gone.abort();
  else outgoing.once("close", () => gone.abort());
  return gone.signal;
}
