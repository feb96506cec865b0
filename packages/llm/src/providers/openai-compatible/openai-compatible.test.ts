import { expect, test } from "vitest";
import { callOf, clientAnswering, hello, resultOf, send, sse, weather } from "../../../test/wire.js";
import { Message } from "../../index.js";

const delta = (fields, finish_reason = null) => ({ choices: [{ delta: fields, finish_reason }] });
const answering = (provider, ...chunks) => clientAnswering(provider, sse(...chunks, "[DONE]")).complete();

test.each([
  ["openrouter", { reasoningEffort: "low" }, { reasoning: { effort: "low" } }],
  ["deepseek", { reasoningEffort: "none" }, { thinking: { type: "disabled" } }],
  [
    "deepseek",
    { responseFormat: { type: "json_schema", jsonSchema: {} } },
    { response_format: { type: "json_object" } },
  ],
  ["vllm", { reasoningEffort: "none" }, { chat_template_kwargs: { enable_thinking: false } }],
  ["groq", { maxTokens: 9 }, { max_completion_tokens: 9 }],
  ["openai-compatible", { maxTokens: 9, model: "gpt-5.2" }, { max_completion_tokens: 9 }],
  ["xai", { reasoningEffort: "max", model: "grok-4.7" }, { reasoning_effort: "xhigh" }],
  [
    "openrouter",
    { model: "anthropic/claude-opus-5" },
    { messages: [{ content: [{ cache_control: { type: "ephemeral" } }] }] },
  ],
  [
    "lmstudio",
    { tools: [{ ...weather, name: "other" }, weather], toolChoice: { mode: "named", toolName: "weather" } },
    { tools: [{ function: { name: "weather" } }], tool_choice: "required" },
  ],
])("%s is sent what it takes: %#", async (provider, request, expected) => {
  expect((await send(provider, request)).body).toMatchObject(expected);
});

test.each(["abort", "aborted", "insufficient_system_resource"])(
  "a reply that ends with %s is an error",
  async (why) => {
    await expect(answering("vllm", delta({ content: "Half" }, why))).rejects.toThrow(why);
  },
);

test("Mistral gets ids of nine characters, and no user message straight after a tool's", async () => {
  const { body } = await send("mistral", {
    messages: [...hello, Message.assistant([callOf("toolu_1")]), resultOf("toolu_1"), ...hello],
  });
  expect(body.messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "assistant", "user"]);
  expect(body.messages[2].tool_call_id).toMatch(/^[a-z0-9]{9}$/);
  expect([body.messages[1].tool_calls[0].id, body.stream_options]).toEqual([body.messages[2].tool_call_id, undefined]);
});

test("fragments of interleaved calls find their own call", async () => {
  const piece = (index, text, id, name) => delta({ tool_calls: [{ index, id, function: { name, arguments: text } }] });
  const chunks = [
    piece(0, '{"p":', "a", "w"),
    piece(1, '{"p":', "b", "w"),
    piece(0, "1}", "", ""),
    piece(1, "2}", "b", "w"),
  ];
  expect((await answering("vllm", ...chunks)).toolCalls).toMatchObject([
    { arguments: { p: 1 } },
    { arguments: { p: 2 } },
  ]);
});

test("a finish reason of tool_calls without any is a stop, and an empty 200 is an error", async () => {
  expect((await answering("vllm", delta({ content: "Hi" }, "tool_calls"))).finishReason.reason).toBe("stop");
  await expect(answering("lmstudio")).rejects.toThrow("was empty");
});

test("OpenRouter's stated cost is used, and its signed reasoning goes back joined", async () => {
  const detail = (fields) =>
    delta({ reasoning: fields.text, reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] });
  const ending = { ...delta({ content: "Hi" }, "stop"), usage: { prompt_tokens: 1, cost: 0.5 } };
  const { message, costUsd } = await answering(
    "openrouter",
    detail({ text: "H" }),
    detail({ text: "m" }),
    detail({ signature: "S" }),
    ending,
  );
  const { body } = await send("openrouter", { messages: [...hello, message, ...hello] });
  expect([costUsd, body.messages[1].reasoning_details]).toEqual([
    0.5,
    [{ type: "reasoning.text", index: 0, text: "Hm", signature: "S" }],
  ]);
});

test.each([
  ["vllm", { "/v1/models": { data: [{ id: "other" }, { id: "m", max_model_len: 8192 }] } }, 8192],
  [
    "llamacpp",
    { "/v1/models": { data: [{ owned_by: "llamacpp" }] }, "/props": { default_generation_settings: { n_ctx: 4096 } } },
    4096,
  ],
  ["lmstudio", { "/api/v0/models/m": { max_context_length: 131_072, loaded_context_length: 2048 } }, 2048],
  ["openai-compatible", {}, undefined],
])("%s is asked for the window that it serves", async (provider, pages, window) => {
  const { client } = clientAnswering(provider, (url) => JSON.stringify(pages[new URL(url).pathname]), {
    baseUrl: "https://provider.invalid/v1",
  });
  expect(await client.contextWindow({ model: "m" })).toBe(window);
});

test("OpenAI's reasoning models are sent no temperature", async () => {
  const { body, warnings } = await send("openai-compatible", { model: "gpt-5.2", temperature: 0 });
  expect([body.temperature, warnings]).toEqual([undefined, ["unsupported_setting"]]);
});

test("a later count that is null or absent leaves the earlier one standing", async () => {
  const first = { ...delta({ content: "Hi" }), usage: { prompt_tokens: 90, prompt_cache_hit_tokens: 64 } };
  const last = { ...delta({}, "stop"), usage: { prompt_tokens: null, completion_tokens: 5 } };
  const { usage } = await answering("deepseek", first, last);
  expect(usage).toMatchObject({ inputTokens: 90, cacheReadTokens: 64, outputTokens: 5 });
});

test("counts of zero are no usage, and do not make a known model free", async () => {
  const body = sse({ ...delta({ content: "Hi" }, "stop"), usage: { prompt_tokens: 0, completion_tokens: 0 } });
  const { costUsd, warnings } = await clientAnswering("xai", body).complete({ model: "grok-4.7" });
  expect([costUsd, warnings]).toMatchObject([undefined, [{ code: "no_usage" }]]);
});

test.each([
  ["nothing", { role: "assistant", content: "" }],
  ["only reasoning", { reasoning: "Hm" }],
  ["a call without its arguments", { tool_calls: [{ id: "a", function: { name: "w", arguments: "" } }] }],
  ["half a call", { tool_calls: [{ id: "a", function: { name: "w", arguments: '{"p":' } }] }],
])("[DONE] without a finish reason, after %s, is a broken stream", async (_what, fields) => {
  await expect(answering("openai-compatible", delta(fields))).rejects.toMatchObject({ name: "StreamError" });
});

test("[DONE] without a finish reason, after text, is a stop with a warning", async () => {
  const { finishReason, warnings } = await answering("openai-compatible", delta({ content: "Hi" }));
  expect([finishReason.reason, warnings[0].code]).toEqual(["stop", "no_finish_reason"]);
});
