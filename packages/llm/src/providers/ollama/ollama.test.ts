import { expect, test } from "vitest";
import { clientAnswering, send, weather } from "../../../test/wire.js";

const shownWith = (window) => ({
  model_info: { "general.architecture": "qwen3", "qwen3.context_length": window },
  capabilities: ["tools"],
});

test.each([
  [8192, undefined, 8192],
  [262_144, undefined, 32_768],
  [262_144, 65_536, 65_536],
  [undefined, undefined, 32_768],
])("a model with a window of %s, asked for %s, is given %s", async (own, contextWindow, expected) => {
  const options = { shown: shownWith(own), contextWindow };
  expect((await send("ollama", {}, options)).body.options.num_ctx).toBe(expected);
  expect(await clientAnswering("ollama", "", options).client.contextWindow({ model: "qwen3:8b" })).toBe(expected);
});

test("settings that the model or the server lacks are dropped with warnings", async () => {
  const request = { reasoningEffort: "high", tools: [weather], toolChoice: { mode: "required" } };
  const { body, warnings } = await send("ollama", request, { shown: shownWith(8192) });
  expect([body.think, warnings]).toEqual([undefined, ["unsupported_setting", "unsupported_setting"]]);
});

test("references in a tool's schema are written out", async () => {
  const parameters = {
    type: "object",
    properties: { unit: { $ref: "#/$defs/unit" } },
    $defs: { unit: { const: "C" } },
  };
  const { body } = await send("ollama", { tools: [{ ...weather, parameters }] });
  expect(body.tools[0].function.parameters).toEqual({ type: "object", properties: { unit: { enum: ["C"] } } });
});

test("models are listed", async () => {
  const { client, sent } = clientAnswering("ollama", JSON.stringify({ models: [{ name: "qwen3:8b" }] }));
  expect([await client.listModels("ollama"), sent[0].url]).toEqual([["qwen3:8b"], "https://provider.invalid/api/tags"]);
});
