// Mocks that stand where the network would be.
import {
  AnthropicAdapter,
  Client,
  GeminiAdapter,
  Message,
  OllamaAdapter,
  OpenAIAdapter,
  OpenAICompatibleAdapter,
} from "../src/index.js";
import { planReply } from "../src/testing/script.js";
import { WIRE_FORMATS } from "../src/testing/scripted-server.js";

export const KEY = "dummy-key-for-tests";
export const baseUrl = "https://provider.invalid";

/** One row for each wire protocol. */
export const PROTOCOLS = [
  { provider: "anthropic", model: "claude-haiku-4-5", Adapter: AnthropicAdapter },
  { provider: "openai", model: "gpt-5.2", Adapter: OpenAIAdapter },
  { provider: "gemini", model: "gemini-3.8-flash", Adapter: GeminiAdapter },
  { provider: "openai-compatible", model: "some-model", Adapter: OpenAICompatibleAdapter },
  { provider: "ollama", model: "qwen3:8b", Adapter: OllamaAdapter },
];

export const protocolOf = (provider) =>
  PROTOCOLS.find((row) => row.provider === provider) ?? { ...PROTOCOLS[3], preset: provider };
export const wireFormatOf = (provider) =>
  WIRE_FORMATS.find((format) => format.provider === protocolOf(provider).provider);

export function adapterFor(provider, options = {}) {
  const { Adapter, preset } = protocolOf(provider);
  return new Adapter({ apiKey: KEY, baseUrl, preset, ...options });
}

export const weather = {
  name: "weather",
  description: "The weather in a city",
  parameters: {
    type: "object",
    properties: { city: { type: "string" }, days: { type: "integer" } },
    required: ["city"],
  },
};

export const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
export const hello = [Message.user("Hello")];
export const callOf = (id, name = "weather", input = { city: "Oslo" }) => ({
  kind: "tool_call",
  toolCall: { id, name, arguments: input },
});
export const resultOf = (toolCallId, content = "sunny", more = {}) =>
  Message.toolResult({ toolCallId, content, ...more });

export const sse = (...events) =>
  events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join("");

export async function collect(stream) {
  const items = [];
  for await (const item of stream) items.push(item);
  return items;
}

/** The events of a stream that is expected to throw, and its error. */
export async function untilFailure(stream) {
  const events = [];
  try {
    for await (const event of stream) events.push(event);
  } catch (error) {
    return { events, types: events.map(({ type }) => type), error };
  }
  throw new Error("The stream did not fail.");
}

/** The frames in which a protocol would send a scripted reply. */
export async function framesOf(provider, reply, model = protocolOf(provider).model) {
  return wireFormatOf(provider).frames(await planReply([reply], { n: 0, request: { messages: [] } }), model);
}

/** A body that arrives in pieces of `size` bytes. */
export function inPieces(text, size) {
  const bytes = Buffer.from(text);
  let at = 0;
  return new ReadableStream({
    pull(controller) {
      if (at >= bytes.length) return controller.close();
      controller.enqueue(bytes.subarray(at, at + size));
      at += size;
    },
  });
}

/** A client for one provider whose `fetch` answers with `body`, and keeps what it was sent. */
export function clientAnswering(provider, body, { init, shown = {}, ...options } = {}) {
  const sent = [];
  async function fetch(url, request) {
    if (url.endsWith("/api/show")) return Response.json(shown);
    sent.push({ url, headers: request.headers, text: request.body, body: request.body && JSON.parse(request.body) });
    return new Response(typeof body === "function" ? await body(url) : body, init);
  }
  const client = new Client({
    providers: { [provider]: adapterFor(provider, { fetch, ...options }) },
    defaultProvider: provider,
  });
  const request = { model: protocolOf(provider).model, messages: hello };
  return {
    client,
    sent,
    complete: (more) => client.complete({ ...request, ...more }),
    stream: (more) => client.stream({ ...request, ...more }),
  };
}

/** Sends one request, and returns what went over the wire beside the response. */
export async function send(provider, request = {}, { reply = "ok", ...options } = {}) {
  const { content, closing } = await framesOf(provider, reply, request.model);
  const { complete, sent } = clientAnswering(provider, [...content, ...closing].join(""), options);
  const response = await complete(request);
  return { ...sent[0], response, warnings: response.warnings.map(({ code }) => code) };
}
