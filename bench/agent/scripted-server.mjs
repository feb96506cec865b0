import { once } from "node:events";
import { createServer } from "node:http";

/** Each request repeats the whole conversation, so it is counted and thrown away rather than parsed. */
export async function startServer(rounds, callFor) {
  const seen = { requests: 0, firstAt: undefined, last: "" };
  const server = createServer(async (request, response) => {
    seen.firstAt ??= performance.now();
    const body = await request.toArray();
    const round = seen.requests++;
    if (round === rounds) seen.last = Buffer.concat(body).toString();
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(
      eventsFor(round, round < rounds ? callFor(round) : undefined)
        .map(frame)
        .join(""),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, seen, close: () => server.close().closeAllConnections() };
}

const frame = (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;

function eventsFor(round, call) {
  const [block, delta] = call
    ? [
        { type: "tool_use", id: `toolu_${round}`, name: call.name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: "Done." },
      ];
  const usage = { input_tokens: 100, output_tokens: 10 };
  const message = { id: `msg_${round}`, type: "message", role: "assistant", model: "claude-haiku-4-5", content: [] };
  return [
    { type: "message_start", message: { ...message, usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}
