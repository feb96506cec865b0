// Faults that users of other clients have reported, each reduced to its input.
import { expect, test, vi } from "vitest";
import {
  callOf,
  clientAnswering,
  collect,
  framesOf,
  hello,
  PROTOCOLS,
  resultOf,
  send,
  sse,
  untilFailure,
  weather,
} from "../../test/wire.js";
import { Message, stream } from "../index.js";

const stored = (value) => JSON.parse(JSON.stringify(value));
const failure = (provider, status, body) =>
  clientAnswering(provider, JSON.stringify(body), { init: { status } })
    .complete()
    .catch((error) => error);
const delta = (fields, finish_reason = null) => ({ choices: [{ delta: fields, finish_reason }] });

test("empty text beside a tool call is not sent to Anthropic", async () => {
  const { body } = await send("anthropic", {
    messages: [...hello, Message.assistant(["", callOf("a")]), resultOf("a")],
  });
  expect(body.messages[1].content.map(({ type }) => type)).toEqual(["tool_use"]);
});

test("a cancelled call gets an error result, and the caller's history is left alone", async () => {
  const messages = [...hello, Message.assistant([callOf("a")]), Message.user("go on")];
  const before = stored(messages);
  const { body } = await send("anthropic", { messages });
  expect(body.messages[2].content).toMatchObject([
    { type: "tool_result", tool_use_id: "a", is_error: true },
    { text: "go on" },
  ]);
  expect(messages).toEqual(before);
});

test.each(PROTOCOLS)("half an emoji never reaches $provider, and whole ones are untouched", async ({ provider }) => {
  const half = "ab🔥".slice(0, 3);
  const call = Message.assistant([half, callOf("a", "weather", { [half]: half })]);
  const messages = [Message.system(half), Message.user(`${half} 🔥 C:\\ud83d`), call, resultOf("a", { half })];
  const { text } = await send(provider, { messages, tools: [{ ...weather, description: half }] });
  expect(text.match(/ud83d/g)).toHaveLength(1);
  expect(text).toContain("ab\uFFFD 🔥 C:\\\\ud83d");
});

test("an error after a 200 is an error, and is retried only if no content was delivered", async () => {
  const { content, closing } = await framesOf("anthropic", "Hi");
  const overloaded =
    'event: error\ndata: {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}\n\n';
  const { types, error } = await untilFailure(
    clientAnswering("anthropic", content.slice(0, 3).join("") + overloaded).stream(),
  );
  expect(types).toEqual(["stream_start", "text_start", "text_delta", "error"]);
  expect(error).toMatchObject({ name: "ServerError", retryable: true });

  const bodies = [content.slice(0, 2).join("") + overloaded, [...content, ...closing].join("")];
  const { client } = clientAnswering("anthropic", () => bodies.shift());
  const events = await collect(stream({ client, model: "haiku", prompt: "Go", retry: { baseDelayMs: 1 } }));
  expect(events.map(({ type }) => type)).toEqual(["stream_start", "text_start", "text_delta", "text_end", "finish"]);
});

test("OpenAI's reasoning is replayed with its encrypted content, or not at all", async () => {
  const first = await send("openai", {}, { reply: { reasoning: "Hm.", text: "Hi" } });
  expect(first.body).toMatchObject({ store: false, include: ["reasoning.encrypted_content"] });
  const reply = stored(first.response.message);
  const replay = async () => (await send("openai", { messages: [...hello, reply, ...hello] })).body.input.slice(1, -1);
  expect(await replay()).toMatchObject([
    { type: "reasoning", encrypted_content: "signature_reply_0_0" },
    { id: "msg_reply_0_0" },
  ]);
  delete reply.content[0].providerState.data.encryptedContent;
  expect(await replay()).toEqual([{ type: "message", role: "assistant", content: "Hi" }]);
});

test("a tool is sent to OpenAI as not strict unless that was asked for", async () => {
  const { body } = await send("openai", { tools: [weather] });
  expect(body.tools).toEqual([{ type: "function", ...weather, strict: false }]);
});

test("Gemini's signature goes back on its own call, and the results go in one turn", async () => {
  const parts = [
    { functionCall: { name: "weather", args: { city: "A" } }, thoughtSignature: "S" },
    { functionCall: { name: "weather", args: { city: "B" } } },
  ];
  const first = await clientAnswering(
    "gemini",
    sse({ candidates: [{ content: { parts }, finishReason: "STOP" }] }),
  ).complete();
  const [a, b] = first.toolCalls;
  const { body, warnings } = await send("gemini", {
    messages: stored([...hello, first.message, resultOf(b.id, "b"), resultOf(a.id, "a")]),
  });
  const answer = (output) => ({ functionResponse: { name: "weather", response: { output } } });
  expect(body.contents.slice(1)).toEqual([
    { role: "model", parts },
    { role: "user", parts: [answer("a"), answer("b")] },
  ]);
  expect(warnings).toEqual([]);
});

test.each([0, undefined])("parallel calls that all have the index %s stay apart", async (index) => {
  const fragment = (id, p) => delta({ tool_calls: [{ index, id, function: { name: "w", arguments: `{"p":${p}}` } }] });
  const { toolCalls } = await clientAnswering(
    "vllm",
    sse(fragment("a", 1), fragment("b", 2), delta({}, "stop"), "[DONE]"),
  ).complete();
  expect(toolCalls).toMatchObject([
    { id: "a", arguments: { p: 1 } },
    { id: "b", arguments: { p: 2 } },
  ]);
});

test("DeepSeek gets its reasoning back, and the field on every assistant message", async () => {
  const { response } = await send(
    "deepseek",
    {},
    { reply: { reasoning: "Hm.", toolCalls: [{ id: "a", name: "weather" }] } },
  );
  const { body } = await send("deepseek", {
    messages: stored([...hello, Message.assistant("Hi"), ...hello, response.message, resultOf("a")]),
  });
  expect(body.messages.map((message) => message.reasoning_content)).toEqual([
    undefined,
    "",
    undefined,
    "Hm.",
    undefined,
  ]);
});

test.each([
  ["PerDay", { name: "QuotaExceededError", retryable: false }],
  ["PerMinute", { name: "RateLimitError", retryable: true, retryAfterMs: 34_400 }],
])("Gemini's quota %s is told from the other", async (period, expected) => {
  const details = [{ violations: [{ quotaId: `GenerateRequests${period}PerProject` }] }, { retryDelay: "34.4s" }];
  const message = "You exceeded your current quota, please check your plan and billing details.";
  expect(
    await failure("gemini", 429, { error: { code: 429, status: "RESOURCE_EXHAUSTED", message, details } }),
  ).toMatchObject(expected);
});

test("a request above Groq's allowance for a minute is no context error, and is not retried", async () => {
  const message =
    "Request too large on tokens per minute (TPM): Limit 8000, Requested 10000, please reduce your message size.";
  const error = await failure("groq", 413, { error: { message, type: "tokens", code: "rate_limit_exceeded" } });
  expect(error).toMatchObject({ name: "QuotaExceededError", retryable: false });
});

test("Ollama is given a window and told not to cut the prompt, and its refusal is a context error", async () => {
  expect((await send("ollama")).body).toMatchObject({ truncate: false, shift: false, options: { num_ctx: 32_768 } });
  expect((await failure("ollama", 400, { error: "the input length exceeds the context length" })).name).toBe(
    "ContextLengthError",
  );
});

test("a call that is printed as markup is run if it is whole, and warned of if not", async () => {
  const markup = "<function=weather>\n<parameter=city>\nOslo\n</parameter>\n</function>";
  const whole = await send("ollama", { tools: [weather] }, { reply: markup });
  expect(whole.response).toMatchObject({ text: "", toolCalls: [{ name: "weather", arguments: { city: "Oslo" } }] });
  const cut = await send("ollama", { tools: [weather] }, { reply: markup.slice(0, -12) });
  expect([cut.response.text, cut.response.toolCalls, cut.warnings]).toEqual([
    markup.slice(0, -12),
    [],
    ["unreadable_tool_call"],
  ]);
});

test("a timeout of twenty minutes fires at twenty, and the transport has none of its own", async () => {
  const asked = {};
  const dispatcher = new Promise((resolve) => (asked.resolve = resolve));
  const fetch = (_url, init) => new Promise(() => asked.resolve(init.dispatcher));
  vi.useFakeTimers();
  try {
    let error;
    const { complete } = clientAnswering("openai", "", { fetch, timeout: { streamReadMs: 20 * 60_000 } });
    complete().catch((thrown) => (error = thrown));
    const agent = await dispatcher;
    const settings = Object.getOwnPropertySymbols(agent).map((symbol) => agent[symbol]);
    expect(settings).toContainEqual(expect.objectContaining({ headersTimeout: 0, bodyTimeout: 0 }));
    await vi.advanceTimersByTimeAsync(20 * 60_000 - 1);
    expect(error).toBeUndefined();
    await vi.advanceTimersByTimeAsync(1);
    expect(error.name).toBe("RequestTimeoutError");
  } finally {
    vi.useRealTimers();
  }
});
