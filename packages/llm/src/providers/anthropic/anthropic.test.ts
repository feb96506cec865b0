import { describe, expect, test } from "vitest";
import { callOf, clientAnswering, collect, framesOf, hello, resultOf, send, weather } from "../../../test/wire.js";
import { generate, Message } from "../../index.js";

const sent = (request, options) => send("anthropic", request, options);
const binding = { block_binding: { prefix_mismatch_behavior: "drop_block" } };

test.each([
  ["claude-haiku-4-5", undefined, undefined, undefined],
  ["claude-haiku-4-5-20251001", "low", { type: "enabled", budget_tokens: 2048 }, undefined],
  ["claude-opus-4-5", "max", { type: "enabled", budget_tokens: 32_768 }, "high"],
  ["claude-opus-4-6", "xhigh", { type: "adaptive" }, "high"],
  ["claude-opus-5", "none", { type: "disabled" }, undefined],
  ["claude-fable-5", "none", { type: "adaptive", display: "summarized" }, "low"],
  ["claude-opus-5-5", undefined, { type: "adaptive", display: "summarized", ...binding }, undefined],
  ["claude-opus-9", "high", { type: "adaptive", display: "summarized", ...binding }, "high"],
])("%s with effort %s thinks in its own way", async (model, reasoningEffort, thinking, effort) => {
  const { body, headers } = await sent({ model, reasoningEffort });
  expect([body.thinking, body.output_config?.effort]).toEqual([thinking, effort]);
  expect(headers["anthropic-beta"]).toBe(thinking?.block_binding && "thinking-binding-controls-2026-08-01");
});

test.each([
  [{ model: "claude-opus-5", temperature: 1 }, "temperature"],
  [{ temperature: 1, reasoningEffort: "low" }, "temperature"],
  [
    { temperature: 1, providerOptions: { anthropic: { thinking: { type: "enabled", budget_tokens: 2000 } } } },
    "temperature",
  ],
  [{ temperature: 1, topP: 0.5 }, "top_p"],
  [{ reasoningEffort: "low", maxTokens: 1000 }, "thinking"],
  [{ reasoningEffort: "low", tools: [weather], toolChoice: { mode: "required" } }, "thinking"],
])("what would be refused is dropped with a warning: %j", async (request, field) => {
  const { body, warnings } = await sent(request);
  expect([body[field], warnings]).toEqual([undefined, ["unsupported_setting"]]);
});

test("the newer API version turns sampling off", async () => {
  const { body, headers } = await sent({ temperature: 1 }, { apiVersion: "2026-10-21" });
  expect([body.temperature, headers["anthropic-version"]]).toEqual([undefined, "2026-10-21"]);
});

test("max_tokens defaults to the model's maximum", async () => {
  expect((await sent()).body.max_tokens).toBe(64_000);
});

test("a model that cannot be forced to use a tool says so", async () => {
  const failing = sent({ model: "claude-opus-5-5", tools: [weather], toolChoice: { mode: "required" } });
  await expect(failing).rejects.toMatchObject({ name: "UnsupportedToolChoiceError" });
});

test("a schema that cannot be enforced goes into the prompt", async () => {
  const jsonSchema = { type: "object", additionalProperties: { type: "string" } };
  const { body, warnings } = await sent({ responseFormat: { type: "json_schema", jsonSchema } });
  expect([body.output_config, warnings]).toEqual([undefined, ["schema_not_enforced"]]);
  expect(body.system[0].text).toContain(JSON.stringify(jsonSchema));
});

describe("cache marks", () => {
  const messages = [
    Message.system("Be kind."),
    ...hello,
    Message.assistant([callOf("a")]),
    resultOf("a"),
    Message.assistant("Hi"),
    ...hello,
  ];
  const marks = async (anthropic) =>
    (await sent({ messages, tools: [weather], providerOptions: { anthropic } })).text.match(
      /"cache_control":\{.*?\}/g,
    ) ?? [];

  test("follow the tools, the system prompt and the last two user messages", async () => {
    const { body } = await sent({ messages, tools: [weather] });
    const blocks = [body.tools, body.system, ...body.messages.map(({ content }) => content)];
    expect(blocks.map((list) => "cache_control" in list.at(-1))).toEqual([true, true, false, false, true, false, true]);
  });

  test("can last an hour, be turned off, or be left to the caller", async () => {
    expect(await marks({ cacheTtl: "1h" })).toEqual(Array(4).fill('"cache_control":{"type":"ephemeral","ttl":"1h"}'));
    expect([await marks({ autoCache: false }), await marks({ auto_cache: false })]).toEqual([[], []]);
    expect(await marks({ cache_control: { type: "ephemeral" } })).toHaveLength(1);
  });
});

test("beta headers are joined, and the caller's hosted tools are added to ours", async () => {
  const anthropic = { betaHeaders: ["a", "b"], tools: [{ type: "web_search_20250305", name: "web_search" }] };
  const { headers, body } = await sent({ tools: [weather], providerOptions: { anthropic } });
  expect([headers["anthropic-beta"], body.tools.map(({ name }) => name), body.betaHeaders]).toEqual([
    "a,b",
    ["weather", "web_search"],
    undefined,
  ]);
});

test("a paused turn is sent back with its signed, redacted and hosted blocks as they came", async () => {
  const content = [
    { type: "thinking", thinking: "", signature: "S" },
    { type: "redacted_thinking", data: "opaque" },
    { type: "server_tool_use", id: "s", name: "web_search", input: { query: "q" } },
  ];
  const replies = [
    { content, stop_reason: "pause_turn" },
    { content: [{ type: "text", text: "Found." }], stop_reason: "end_turn" },
  ];
  const { client, sent: requests } = clientAnswering("anthropic", () => JSON.stringify(replies.shift()));
  expect((await generate({ client, model: "haiku", prompt: "Search" })).text).toBe("Found.");
  expect(requests[1].body.messages[1]).toEqual({ role: "assistant", content });
});

test("tokens written to the cache are counted, inside the input", async () => {
  const usage = { input_tokens: 5, cache_creation_input_tokens: 700, cache_read_input_tokens: 300, output_tokens: 9 };
  const body = JSON.stringify({ content: [{ type: "text", text: "Hi." }], stop_reason: "end_turn", usage });
  const response = await clientAnswering("anthropic", body).complete();
  expect(response.usage).toMatchObject({ inputTokens: 1005, cacheWriteTokens: 700, cacheReadTokens: 300 });
});

test("calls that failed the provider's schema check are not to be run", async () => {
  const { response } = await sent({}, { reply: { toolCalls: [{ name: "weather" }], finishReason: "error" } });
  expect(response.finishReason).toEqual({ reason: "error", raw: "schema_enforcement_failed" });
});

test("deltas read the same with and without the shortcut", async () => {
  const text = ["plain", '"}} \\ \n\u0001', "é🔥", "x".repeat(2000)];
  const { content, closing } = await framesOf("anthropic", {
    reasoning: text[1],
    text,
    toolCalls: [{ name: "w", arguments: { text } }],
  });
  const body = [...content, ...closing].join("");
  const events = (each) => collect(clientAnswering("anthropic", each).stream());
  expect(await events(body)).toEqual(await events(body.replaceAll("data: {", "data: { ")));
});

test("numbers above the model's limits are lowered, and blank stop sequences left out", async () => {
  const { body, warnings } = await sent({ temperature: 1.5, maxTokens: 100_000, stopSequences: ["\n", "END"] });
  expect(body).toMatchObject({ temperature: 1, max_tokens: 64_000, stop_sequences: ["END"] });
  expect(warnings).toEqual(["changed_setting", "changed_setting", "unsupported_setting"]);
});

test.each([
  [{}, "Once", []],
  [{ reasoningEffort: "low" }, "Continue.", ["no_prefill"]],
  [{ model: "claude-sonnet-4-6" }, "Continue.", ["no_prefill"]],
])("a conversation ends on the model's own words only where it may: %j", async (request, text, codes) => {
  const { body, warnings } = await sent({
    ...request,
    messages: [...hello, Message.assistant("Once "), Message.user("")],
  });
  expect([body.messages.at(-1).content.at(-1).text, warnings]).toEqual([text, codes]);
});

test("a caller's anthropic-beta header adds to the betas that the body needs", async () => {
  const request = { model: "claude-opus-5-5", providerOptions: { anthropic: { headers: { "anthropic-beta": "b" } } } };
  const { headers } = await sent(request, { defaultHeaders: { "Anthropic-Beta": "a" } });
  expect(headers["anthropic-beta"]).toBe("a,thinking-binding-controls-2026-08-01,b");
});
