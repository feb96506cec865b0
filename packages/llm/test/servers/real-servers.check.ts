// The adapters against real llama-server and Ollama. The models are scripts, so this proves the protocols, not any model.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { z } from "zod";
import { Client, generate, generateObject, stream, tool } from "../../src/index.js";
import { collect } from "../wire.js";
import { LocalServers } from "./local-servers.js";

const WINDOW = 2048;
const MODELS = {
  talker: ["Hello", " from", " a tiny", " model."],
  caller: ["<tool_call>\n", '{"name": "weather", ', '"arguments": {"city": ', '"Oslo"}}', "\n</tool_call>"],
  printer: ["<function=weather>\n", "<parameter=city>\n", "Oslo", "\n</parameter>", "\n</function>"],
  extractor: ['{"city"', ': "Os', 'lo"}'],
};
const City = z.object({ city: z.string() });
const weather = tool({
  name: "weather",
  description: "The weather",
  parameters: City,
  execute: ({ city }) => `sunny in ${city}`,
});

let servers;
const clients = {};

beforeAll(async () => {
  servers = new LocalServers();
  const OLLAMA_HOST = await servers.ollama(MODELS, WINDOW);
  for (const [name, pieces] of Object.entries(MODELS)) {
    const url = await servers.llamaServer(name, pieces, WINDOW);
    const keys = { ANTHROPIC_API_KEY: "none", OPENAI_API_KEY: "none" };
    const urls = { ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: `${url}/v1`, LLAMACPP_BASE_URL: `${url}/v1`, OLLAMA_HOST };
    clients[name] = Client.fromEnv({ ...keys, ...urls });
  }
});
afterAll(() => servers?.stop());

const ask = (provider, model, more) => ({
  client: clients[model],
  provider,
  model,
  prompt: "Hi",
  maxTokens: 50,
  maxRetries: 0,
  ...more,
});

describe.each(["llamacpp", "anthropic", "openai", "ollama"])("%s", (provider) => {
  test("streams text, with usage", async () => {
    const result = stream(ask(provider, "talker", { system: "Be kind." }));
    expect(await collect(result.textStream)).toEqual(MODELS.talker);
    const { usage, finishReason, costUsd } = await result.response();
    expect([finishReason.reason, usage.inputTokens > 20, usage.outputTokens, costUsd]).toEqual([
      "stop",
      true,
      5,
      undefined,
    ]);
  });

  test("streams a tool call, and accepts its result", async () => {
    const result = stream(ask(provider, "caller", { tools: [weather] }));
    expect((await collect(result)).filter(({ type }) => type === "tool_call_end")).toHaveLength(2);
    const { steps, warnings } = await result.result();
    expect(steps[0].toolResults).toMatchObject([{ content: "sunny in Oslo", isError: false }]);
    expect(steps[1].usage.inputTokens).toBeGreaterThan(steps[0].usage.inputTokens + "sunny in Oslo".length);
    expect(warnings.map(({ code }) => code)).toEqual(["max_tool_rounds"]);
  });

  test("reports a context overflow", async () => {
    const overflowing = generate(ask(provider, "talker", { prompt: "word ".repeat(WINDOW) }));
    await expect(overflowing).rejects.toMatchObject({ name: "ContextLengthError", retryable: false });
  });

  test("generates an object", async () => {
    expect((await generateObject(ask(provider, "extractor", { schema: City }))).output).toEqual({ city: "Oslo" });
  });
});

describe.each(["llamacpp", "ollama"])("%s", (provider) => {
  test("knows the models and the window that the server really has", async () => {
    expect((await clients.talker.listModels(provider)).join()).toContain("talker");
    expect(await clients.talker.contextWindow({ provider, model: "talker" })).toBe(WINDOW);
  });

  test("recovers a call that the server left as text", async () => {
    const { steps } = await generate(ask(provider, "printer", { tools: [weather] }));
    expect(steps[0]).toMatchObject({ text: "", toolResults: [{ content: "sunny in Oslo" }] });
  });

  test("reports a reply that reached maxTokens", async () => {
    expect((await generate(ask(provider, "talker", { maxTokens: 2 }))).finishReason.reason).toBe("length");
  });
});

test("ollama drops thinking for a model without it, and reports a missing model", async () => {
  const { warnings } = await generate(ask("ollama", "talker", { reasoningEffort: "high" }));
  expect(warnings).toMatchObject([{ code: "unsupported_setting" }]);
  await expect(generate({ ...ask("ollama", "talker"), model: "absent" })).rejects.toMatchObject({
    name: "NotFoundError",
  });
});
