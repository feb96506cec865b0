import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** Stands before a provider, and keeps back the part of a reply from `marker` on until it is released. */
export async function holdBackFrom(marker, providerUrl) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const server = createServer(async (request, response) => {
    const upstream = await fetch(providerUrl + request.url, { method: "POST", body: await buffer(request) });
    const reply = await upstream.text();
    const cut = reply.includes(marker) ? reply.indexOf(marker) : reply.length;
    response.writeHead(upstream.status, { "content-type": "text/event-stream" }).write(reply.slice(0, cut));
    if (cut < reply.length) await released;
    response.end(reply.slice(cut));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, release };
}
