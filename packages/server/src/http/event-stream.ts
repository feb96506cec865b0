import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { StreamedEvent } from "../events/event-buffer.js";
import type { FollowOptions } from "../events/run-feed.js";
import type { RunService } from "../service/run-service.js";
import type { HttpContext } from "./route.js";
import { whenGone } from "./route.js";

/** Proxies close a connection that is silent for long. */
const HEARTBEAT_MS = 15_000;
const HEADERS = { "Content-Type": "text/event-stream", "X-Accel-Buffering": "no" };

/** Sends a run's events as they come. Nothing more is fetched for a reader until its socket has taken the last. */
export function streamEvents(
  context: HttpContext,
  service: RunService,
  options: Omit<FollowOptions, "signal"> & { readonly item?: string },
): Response {
  const { outgoing, incoming } = context.env;
  const gone = whenGone(outgoing);
  const batches = service.events(context.req.param("id") ?? "", { ...options, signal: gone });
  if (incoming.method === "HEAD") return context.body(null, 200, HEADERS);

  const heartbeat = setInterval(() => outgoing.writableNeedDrain || outgoing.write(":\n\n"), HEARTBEAT_MS);
  outgoing.writeHead(200, HEADERS).flushHeaders();
  send(batches, outgoing, gone)
    .catch((error: unknown) => {
      if (!gone.aborted) service.onError(error);
      // A stream that ended in order would pass for a whole one.
      outgoing.destroy();
    })
    .finally(() => clearInterval(heartbeat));
  return RESPONSE_ALREADY_SENT;
}

async function send(
  batches: AsyncIterable<readonly StreamedEvent[]>,
  outgoing: ServerResponse,
  signal: AbortSignal,
): Promise<void> {
  for await (const batch of batches) {
    if (!outgoing.write(batch.map(frameOf).join(""))) await once(outgoing, "drain", { signal });
  }
  outgoing.end();
}

function frameOf({ id, json }: StreamedEvent): string {
  return id === undefined ? `data: ${json}\n\n` : `id: ${id}\ndata: ${json}\n\n`;
}
