import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { inspect } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import {
  adapterFor,
  clientAnswering,
  collect,
  framesOf,
  hello,
  inPieces,
  KEY,
  PROTOCOLS,
  send,
  sse,
  untilFailure,
} from "../../test/wire.js";
import { Client, stream, streamObject } from "../index.js";

const request = { model: "claude-haiku-4-5", messages: hello };
const frames = await framesOf("anthropic", { text: ["a", "b"] });
const beginning = frames.content.slice(0, 3).join("");
const whole = [...frames.content, ...frames.closing].join("");

/** A real server on loopback, and a client for it. */
async function startServer(handler, options = {}) {
  const sockets = [];
  const server = createServer((incoming, response) => handler(response, incoming.resume()));
  server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const baseUrl = `http://127.0.0.1:${server.address().port}`;
  const client = new Client({ providers: { anthropic: adapterFor("anthropic", { baseUrl, ...options }) } });
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { client, sockets, server, baseUrl };
}

const closing = ({ sockets }) => vi.waitFor(() => expect(sockets[0].destroyed).toBe(true), 10_000);

describe.each(["fetch", "http", "undici"])("connections by %s", (transport) => {
  const listen = (handler, options) => startServer(handler, { transport, ...options });

  test("are used again", async () => {
    const { client, sockets } = await listen((response) => response.end(whole));
    for (let count = 0; count < 8; count++) await client.complete(request);
    expect(sockets.length).toBeLessThanOrEqual(2);
  });

  test.each([
    ["client.stream()", (client) => client.stream(request)],
    ["stream()", (client) => stream({ ...request, client })],
    ["textStream", (client) => stream({ ...request, client }).textStream],
  ])("close when a loop over %s is left", async (_name, start) => {
    const running = await listen((response) => response.write(beginning));
    for await (const _event of start(running.client)) break;
    await closing(running);
  });

  test.each([
    ["client.stream()", (client) => client.stream(request)],
    ["stream()", (client) => stream({ ...request, client })],
    ["textStream", (client) => stream({ ...request, client }).textStream],
    ["streamObject()", (client) => streamObject({ ...request, client, schema: { type: "object" } })],
  ])("close when %s is cancelled while it waits for the server", async (_name, start) => {
    const running = await listen(() => {});
    const events = start(running.client)[Symbol.asyncIterator]();
    const waiting = events.next();
    await once(running.server, "request");
    await events.return();
    expect(await waiting).toEqual({ done: true, value: undefined });
    await closing(running);
  });

  test("close on abort, and the error has the usage so far", async () => {
    const running = await listen((response) => response.write(beginning));
    const controller = new AbortController();
    const events = running.client.stream(request, { abortSignal: controller.signal });
    await events.next();
    controller.abort();
    await expect(events.next()).rejects.toMatchObject({
      name: "AbortError",
      usage: { inputTokens: 100 },
      costUsd: 0.00015,
    });
    await closing(running);
  });

  test("need not close for a complete reply to finish", async () => {
    const { client } = await listen((response) => response.write(whole));
    expect((await client.complete(request)).text).toBe("ab");
  });

  test("that break give a retryable error", async () => {
    const { client } = await listen((response) => response.write(beginning, () => response.socket.end()));
    await expect(client.complete(request)).rejects.toMatchObject({ name: "StreamError", retryable: true });
  });

  test("that are refused name the address and the cause", async () => {
    const { client, server, baseUrl } = await listen(() => {});
    await once(server.close(), "close");
    const error = await client.complete(request).catch((thrown) => thrown);
    expect(error).toMatchObject({ name: "NetworkError", retryable: true });
    expect(error.message).toMatch(`${baseUrl}: connect ECONNREFUSED`);
  });

  test("are limited by maxConcurrency, and a waiting request can be aborted", async () => {
    const held = [];
    const { client } = await listen((response) => held.push(response), { maxConcurrency: 2 });
    const controller = new AbortController();
    const calls = [{}, {}, { abortSignal: controller.signal }, {}].map((options) =>
      client.complete(request, options).then(
        ({ text }) => text,
        ({ name }) => name,
      ),
    );
    await vi.waitFor(() => expect(held).toHaveLength(2), 10_000);
    controller.abort();
    expect([await calls[2], held.length]).toEqual(["AbortError", 2]);
    held[0].end(whole);
    await vi.waitFor(() => expect(held).toHaveLength(3), 10_000);
    for (const response of held.slice(1)) response.end(whole);
    expect(await Promise.all(calls)).toEqual(["ab", "ab", "AbortError", "ab"]);
  });

  test("go through the environment's proxy, except to loopback and what NO_PROXY names", async () => {
    const seen = [];
    const target = await listen((response) => response.end(whole));
    const proxy = await listen((response, { url }) => seen.push(url) && response.end(whole));
    proxy.server.on(
      "connect",
      ({ url }, socket) => seen.push(`CONNECT ${url}`) && socket.end("HTTP/1.1 403 No\r\n\r\n"),
    );
    async function via(ANTHROPIC_BASE_URL, more) {
      const env = {
        ANTHROPIC_API_KEY: KEY,
        ANTHROPIC_BASE_URL,
        HTTP_PROXY: proxy.baseUrl,
        HTTPS_PROXY: proxy.baseUrl,
        ...more,
      };
      return (await Client.fromEnv(env, { connection: { transport } }).complete(request)).text;
    }
    expect([await via("http://provider.invalid"), await via(target.baseUrl)]).toEqual(["ab", "ab"]);
    // To the proxy rules this spelling of the target's address is not loopback.
    const mapped = target.baseUrl.replace("127.0.0.1", "[::ffff:7f00:1]");
    await via(mapped, { NO_PROXY: "example.invalid, [::ffff:7f00:1]" }).catch(String);
    await expect(via("https://provider.invalid")).rejects.toMatchObject({ name: "NetworkError" });
    expect(seen).toEqual(["http://provider.invalid/v1/messages", "CONNECT provider.invalid:443"]);
  });

  test("a redirect is reported, so that the key does not follow it", async () => {
    const other = await listen((response) => response.end(whole));
    const { client } = await listen((response) => response.writeHead(307, { location: other.baseUrl }).end());
    await expect(client.complete(request)).rejects.toThrow(`redirects to ${other.baseUrl}`);
    expect(other.sockets).toEqual([]);
  });

  test("give an error its status, headers and body", async () => {
    const { client } = await listen((response) =>
      response.writeHead(429, { "Retry-After": "3" }).end('{"error":"Slow down"}'),
    );
    await expect(client.complete(request)).rejects.toMatchObject({
      name: "RateLimitError",
      retryAfterMs: 3000,
      raw: { error: "Slow down" },
    });
  });
});

describe("timeouts", () => {
  test("node:http gives up on a handshake that the server never answers", async () => {
    const server = createTcpServer((socket) => socket.resume());
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close());
    const options = { baseUrl: `https://127.0.0.1:${server.address().port}`, timeout: { connectMs: 50 } };
    const failing = adapterFor("anthropic", { ...options, transport: "http" }).complete(request);
    await expect(failing).rejects.toMatchObject({
      name: "NetworkError",
      message: expect.stringContaining("within 50 ms"),
    });
  });

  test.each([
    ["before the headers", () => {}],
    ["within the reply", (response) => response.write(beginning)],
  ])("silence %s is a retryable timeout", async (_when, handler) => {
    const { client } = await startServer(handler, { timeout: { streamReadMs: 100 } });
    const { error, types } = await untilFailure(client.stream(request));
    expect([error.name, error.retryable, types.includes("finish")]).toEqual(["RequestTimeoutError", true, false]);
  });

  test("a limit on the whole request is not retryable", async () => {
    const { client } = await startServer((response) => response.write(beginning), { timeout: 50 });
    await expect(client.complete(request)).rejects.toMatchObject({ name: "RequestTimeoutError", retryable: false });
  });

  test.each([
    ["https://provider.invalid", 5],
    ["http://localhost", 15],
  ])("%s may be silent for %i minutes, however slowly its events are read", async (baseUrl, minutes) => {
    const body = new ReadableStream({ start: (controller) => controller.enqueue(Buffer.from(beginning)) });
    const events = clientAnswering("anthropic", body, { baseUrl }).stream();
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    await events.next();
    await vi.advanceTimersByTimeAsync(3_600_000);
    const started = Date.now();
    const failing = untilFailure(events);
    await vi.runAllTimersAsync();
    expect([(await failing).error.name, Date.now() - started]).toEqual(["RequestTimeoutError", minutes * 60_000]);
  });
});

describe.each(PROTOCOLS)("a body from $provider", ({ provider }) => {
  const reply = { reasoning: "Hm", text: ["é🔥", '"\\\n'], toolCalls: [{ id: "a", name: "w", arguments: { p: "é" } }] };

  test("reads the same byte by byte, with a byte order mark and CRLF", async () => {
    const { content, closing } = await framesOf(provider, reply);
    const body = `\uFEFF${[...content, ...closing].join("").replaceAll("\n", "\r\n")}`;
    const response = await clientAnswering(provider, inPieces(body, 1)).complete();
    expect(response).toMatchObject({ reasoning: "Hm", text: 'é🔥"\\\n', toolCalls: reply.toolCalls });
  });

  test("that is cut anywhere before its end is a typed error and never a finish", async () => {
    const { content, closing } = await framesOf(provider, reply);
    const body = content.join("") + closing[0].slice(0, -4);
    for (let length = 0; length <= body.length; length += 23) {
      const { error, types } = await untilFailure(clientAnswering(provider, body.slice(0, length)).stream());
      expect([error.name, types.includes("finish")]).toEqual(["StreamError", false]);
    }
  });

  test("has its unknown events passed on", async () => {
    const { content, closing } = await framesOf(provider, "ok");
    const novel = provider === "ollama" ? '{"type":"novel"}\n' : sse({ type: "novel" });
    const events = await collect(clientAnswering(provider, [novel, ...content, ...closing].join("")).stream());
    expect(events[0].type).toBe("stream_start");
    expect(events).toContainEqual({ type: "provider_event", raw: { type: "novel" } });
  });

  test.each([200, 502])("that is a web page with status %i gives a readable error", async (status) => {
    const page = "<!DOCTYPE html>\n<html><style>p{}</style>\n<h1>Bad Gateway</h1></html>";
    const failing = clientAnswering(provider, page, { init: { status } }).complete();
    await expect(failing).rejects.toThrow(/an HTML page, probably from a proxy.*: Bad Gateway$/);
  });

  test.each([200, 401])("that quotes the key with status %i does not leak it", async (status) => {
    const { complete, client } = clientAnswering(provider, JSON.stringify({ error: { message: `Bad key ${KEY}` } }), {
      init: { status },
    });
    const error = await complete().catch((thrown) => thrown);
    expect(error.message).toContain("Bad key [redacted]");
    const all = [error, client, adapterFor(provider)];
    expect(JSON.stringify(all) + inspect(all, { depth: null, showHidden: true })).not.toContain(KEY);
  });
});

test("an event of the wrong shape is a StreamError", async () => {
  const failing = clientAnswering("anthropic", sse({ type: "message_start", message: null })).complete();
  await expect(failing).rejects.toMatchObject({ name: "StreamError" });
});

test("an event above 32 MB is refused", async () => {
  const chunk = Buffer.alloc(1 << 20, "a");
  const endless = new ReadableStream({ pull: (controller) => controller.enqueue(chunk) });
  await expect(clientAnswering("openai", endless).complete()).rejects.toThrow("limit of 32 MB");
});

test.each([
  [{ apiKey: "secret-one\nsecret-two" }, "The key for openai holds a line break"],
  [{ baseUrl: "https://me:secret@provider.invalid" }, "hold no user name or password"],
  [{ baseUrl: "provider.invalid" }, "must start with http"],
])("%j is refused without being quoted", async (options, message) => {
  const error = await send("openai", {}, options).catch((thrown) => thrown);
  expect([error.name, error.message]).toEqual(["ConfigurationError", expect.stringContaining(message)]);
  expect(inspect(error)).not.toContain("secret");
});

test.each([
  { "x-ratelimit-remaining-requests": "9", "x-ratelimit-limit-tokens": "500", "x-ratelimit-reset-requests": "1m30s" },
  {
    "anthropic-ratelimit-requests-remaining": "9",
    "anthropic-ratelimit-input-tokens-limit": "500",
    "anthropic-ratelimit-requests-reset": "2030-01-01T00:01:30Z",
  },
])("rate limits are read from headers: %#", async (headers) => {
  vi.setSystemTime("2030-01-01T00:00:00Z");
  onTestFinished(() => vi.useRealTimers());
  const { response } = await send("openai", {}, { init: { headers } });
  expect(response.rateLimit).toEqual({ requestsRemaining: 9, tokensLimit: 500, resetAt: "2030-01-01T00:01:30.000Z" });
});

test.each([
  ["that JSON spells with escapes", { apiKey: "dummy/secret" }, {}],
  ["in the base URL's query", { baseUrl: "https://provider.invalid?api-key=dummy/secret" }, {}],
  ["in one request's headers", {}, { providerOptions: { openai: { headers: { "api-key": "dummy/secret" } } } }],
])("a key %s is cut out of errors", async (_where, options, more) => {
  const body = '{"error":{"message":"Bad key dummy\\/secret"}}';
  const { complete } = clientAnswering("openai", body, { ...options, init: { status: 401 } });
  const error = await complete(more).catch((thrown) => thrown);
  expect(error.message).toContain("Bad key [redacted]");
  expect(inspect(error, { depth: null })).not.toContain("dummy/secret");
});
