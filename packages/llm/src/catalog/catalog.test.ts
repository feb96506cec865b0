import { expect, test } from "vitest";
import { z } from "zod";
import { send } from "../../test/wire.js";
import { addUsage, Client, costOf, getLatestModel, getModelInfo, listModels } from "../index.js";
import { EFFORTS } from "../request/context.js";

test("every entry has the declared shape, and no name means two models", () => {
  const price = z.number().positive().optional();
  const prices = {
    inputCostPerMillion: price,
    outputCostPerMillion: price,
    cacheReadCostPerMillion: price,
    cacheWriteCostPerMillion: price,
  };
  const Entry = z.strictObject({
    id: z.string(),
    provider: z.string(),
    displayName: z.string(),
    contextWindow: z.int().min(8000),
    maxOutput: z.int().positive(),
    supportsTools: z.boolean(),
    supportsVision: z.boolean(),
    supportsReasoning: z.boolean(),
    reasoningEfforts: z.array(z.enum(EFFORTS)).min(1).optional(),
    priceTiers: z.array(z.strictObject({ inputTokensAbove: z.int(), ...prices })).optional(),
    aliases: z.array(z.string()),
    ...prices,
  });
  const names = z
    .array(Entry)
    .parse(listModels())
    .flatMap(({ id, aliases }) => [id, ...aliases]);
  expect(new Set(names).size).toBe(names.length);
});

test("a model is found by its id, an alias or a dated snapshot", () => {
  expect(getModelInfo("sonnet").id).toMatch(/^claude-sonnet-/);
  expect(getModelInfo("gpt-5.2-2025-12-11").id).toBe("gpt-5.2");
  expect([getModelInfo("gpt-5.2", "gemini"), getModelInfo("constructor")]).toEqual([undefined, undefined]);
});

test.each(["anthropic", "openai", "gemini"])("the latest model of %s has a price and can see", (provider) => {
  expect(getLatestModel(provider, "vision")).toMatchObject({
    provider,
    supportsVision: true,
    inputCostPerMillion: expect.any(Number),
  });
});

const model = {
  inputCostPerMillion: 1,
  outputCostPerMillion: 5,
  cacheReadCostPerMillion: 0.1,
  cacheWriteCostPerMillion: 1.25,
  priceTiers: [{ inputTokensAbove: 1000, inputCostPerMillion: 2, outputCostPerMillion: 10 }],
};

test.each([
  ["plain tokens", {}, 1500],
  ["the cache", { cacheReadTokens: 500, cacheWriteTokens: 400 }, 100 + 50 + 500 + 500],
  [
    "an hour's cache",
    { cacheWriteTokens: 400, raw: { cache_creation: { ephemeral_1h_input_tokens: 400 } } },
    600 + 800 + 500,
  ],
  ["a long prompt", { inputTokens: 1001 }, 2002 + 1000],
])("the cost of %s", (_what, usage, millionths) => {
  expect(costOf({ inputTokens: 1000, outputTokens: 100, ...usage }, model) * 1e6).toBeCloseTo(millionths);
});

test("a response has its cost, and an unknown model works with none", async () => {
  expect((await send("anthropic")).response.costUsd).toBeCloseTo(150 / 1e6, 10);
  expect((await send("anthropic", { model: "claude-next" })).response).not.toHaveProperty("costUsd");
});

test("adding usages leaves out what neither has", () => {
  const sum = addUsage({ inputTokens: 1, outputTokens: 2, cacheReadTokens: 1 }, { inputTokens: 3, outputTokens: 4 });
  expect(sum).toStrictEqual({ inputTokens: 4, outputTokens: 6, totalTokens: 10, cacheReadTokens: 1 });
});

test.each([
  ["a model in the catalog", "anthropic", "claude-haiku-4-5", [5, false]],
  ["a price that is given", "anthropic", "given", [2, false]],
  ["its provider's dearest flagship", "anthropic", "claude-next", [50, true]],
  ["no specialised model as a flagship", "openai", "gpt-next", [50, true]],
  ["a gateway's model at its maker's price", "gateway", "claude-haiku-4-5", [5, true]],
  ["the default, on a provider of one's own", "gateway", "unheard-of", [50, true]],
  ["nothing on a private network", "office", "unheard-of", undefined],
  ["nothing on a local server", "ollama", "qwen3:8b", undefined],
])("pricing gives %s", (_what, provider, id, expected) => {
  const client = Client.fromEnv(
    { ANTHROPIC_API_KEY: "dummy", OPENAI_API_KEY: "dummy" },
    {
      endpoints: {
        gateway: { baseUrl: "https://10.example.invalid/v1" },
        office: { baseUrl: "http://192.168.1.4:8000/v1" },
      },
      prices: { given: { inputCostPerMillion: 1, outputCostPerMillion: 2 } },
    },
  );
  const pricing = client.pricing({ provider, model: id });
  expect(pricing && [pricing.prices.outputCostPerMillion, pricing.assumed]).toEqual(expected);
});
