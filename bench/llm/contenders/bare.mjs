// The least that any client must do: read the bytes, split the events and parse each one.
import { createParser } from "eventsource-parser";
import { request } from "undici";

async function collect(url, field, transport) {
  const send = transport === "fetch" ? fetch : request;
  const { body } = await send(`${url}/v1/messages`, { method: "POST", body: "{}" });
  let text = "";
  const parser = createParser({
    onEvent({ data }) {
      text += JSON.parse(data).delta?.[field] ?? "";
    },
  });
  const decoder = new TextDecoder();
  for await (const chunk of body) parser.feed(decoder.decode(chunk, { stream: true }));
  return text;
}

export const text = (url, transport) => collect(url, "text", transport);
export const tool = async (url, transport) => JSON.parse(await collect(url, "partial_json", transport)).content;
