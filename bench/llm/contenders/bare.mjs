// The least that any client must do: read the bytes, split the events, parse each one and keep its text.
// It decodes and splits as the SDK does, with the SDK's own copy of the parser.
import { once } from "node:events";
import { request } from "node:http";
import { createRequire } from "node:module";
import { PROTOCOLS } from "../workloads.mjs";

const { createParser } = createRequire(new URL("../../../packages/llm/", import.meta.url))("eventsource-parser");

async function bodyOf(url, transport) {
  if (transport === "fetch") return (await fetch(url, { method: "POST", body: "{}" })).body;
  const [response] = await once(request(url, { method: "POST" }).end("{}"), "response");
  return response;
}

function createLineParser({ onEvent }) {
  let unfinished = "";
  return {
    feed(text) {
      const lines = text.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop();
      for (const data of lines) onEvent({ data });
    },
  };
}

async function collect(url, transport, protocol, textOf) {
  let text = "";
  const parser = (protocol === "ollama" ? createLineParser : createParser)({
    onEvent({ data }) {
      if (data !== "[DONE]") text += textOf(JSON.parse(data)) ?? "";
    },
  });
  const decoder = new TextDecoder();
  for await (const chunk of await bodyOf(url + PROTOCOLS[protocol].path, transport))
    parser.feed(decoder.decode(chunk, { stream: true }));
  return text;
}

export const text = (url, transport, protocol) => collect(url, transport, protocol, PROTOCOLS[protocol].textOf);

export async function tool(url, transport, protocol) {
  return JSON.parse(await collect(url, transport, protocol, (event) => event.delta?.partial_json)).content;
}
