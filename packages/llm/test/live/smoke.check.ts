// The specification's smoke test. It calls each hosted provider that has a key in the environment, and costs a few cents.
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { Client, generate, generateObject, getLatestModel, Message, stream, tool } from "../../src/index.js";
import { collect, PNG } from "../wire.js";

const client = Client.fromEnv();
const providers = client.providers.filter((provider) => getLatestModel(provider));

const weather = tool({
  name: "get_weather",
  description: "The current weather in a city",
  parameters: z.object({ city: z.string() }),
  execute: ({ city }) => `21 C and sunny in ${city}`,
});

test("a provider has a key", () => {
  expect(providers, "Set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY").not.toEqual([]);
});

describe.each(providers)("%s", (provider) => {
  const info = getLatestModel(provider);
  const base = { client, provider, model: info.id, maxTokens: 4000, reasoningEffort: "low" };

  test("generates text", async () => {
    const { text, usage, costUsd, finishReason } = await generate({ ...base, prompt: "Say hello in one sentence." });
    expect(Math.min(text.length, usage.inputTokens, usage.outputTokens, costUsd)).toBeGreaterThan(0);
    expect(finishReason.reason).toBe("stop");
  });

  test("streams", async () => {
    const result = stream({ ...base, prompt: "Write a haiku." });
    expect((await collect(result.textStream)).join("")).toBe((await result.response()).text);
  });

  test("calls tools", async () => {
    const prompt = "What is the weather in San Francisco and New York?";
    const { steps, text } = await generate({ ...base, prompt, tools: [weather], maxToolRounds: 3 });
    expect(steps.length).toBeGreaterThan(1);
    expect([text.includes("San Francisco"), text.includes("New York")]).toEqual([true, true]);
  });

  test.skipIf(!info.supportsVision)("sees an image", async () => {
    const messages = [Message.user(["What do you see?", { kind: "image", image: { data: PNG } }])];
    expect((await generate({ ...base, messages })).text).not.toBe("");
  });

  test("generates an object", async () => {
    const schema = z.object({ name: z.string(), age: z.int().min(0), email: z.string().optional() });
    const { output } = await generateObject({ ...base, prompt: "Extract: Alice is 30 years old", schema });
    expect(output).toMatchObject({ name: "Alice", age: 30 });
  });

  test("reads most of a long conversation from the cache by its fifth turn", async () => {
    const system = Array.from({ length: 600 }, (_, index) => `Rule ${index}: answer in one word.`).join("\n");
    let result = { messages: [] };
    for (let turn = 1; turn <= 5; turn++) {
      const messages = [...result.messages, Message.user(`Name colour number ${turn}.`)];
      result = await generate({ ...base, system, messages, cacheKey: "smoke-test" });
    }
    expect(result.usage.cacheReadTokens).toBeGreaterThan(result.usage.inputTokens / 2);
  });

  test("reports an unknown model", async () => {
    const unknown = generate({ client, provider, model: "nonexistent-model-xyz", prompt: "test" });
    await expect(unknown).rejects.toMatchObject({ name: "NotFoundError" });
  });
});
