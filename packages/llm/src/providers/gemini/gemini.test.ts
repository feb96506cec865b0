import { expect, test } from "vitest";
import { callOf, clientAnswering, hello, PNG, resultOf, send, sse, weather } from "../../../test/wire.js";
import { Message } from "../../index.js";

const answering = (parts, finishReason = "STOP") =>
  clientAnswering("gemini", sse({ candidates: [{ content: { parts }, finishReason }] })).complete();

test.each([
  ["gemini-2.5-flash", "none", { thinkingBudget: 0, includeThoughts: false }],
  ["gemini-2.5-pro", "none", { thinkingBudget: 512, includeThoughts: true }],
  ["gemini-3.8-flash", "none", { thinkingLevel: "LOW", includeThoughts: true }],
  ["gemini-4-neon", "max", { thinkingLevel: "XHIGH", includeThoughts: true }],
])("%s with effort %s thinks in its own way", async (model, reasoningEffort, config) => {
  expect((await send("gemini", { model, reasoningEffort })).body.generationConfig.thinkingConfig).toEqual(config);
});

test.each([
  ["gemini-3.8-flash", ["skip_thought_signature_validator", undefined], 3],
  ["gemini-2.5-pro", [undefined, undefined], 4],
])("%s gets another model's calls, and a tool's image, as it needs them", async (model, signatures, turns) => {
  const messages = [
    ...hello,
    Message.assistant([callOf("a"), callOf("b")]),
    resultOf("a", { $ref: "#" }, { imageData: PNG }),
    resultOf("b"),
  ];
  const { contents } = (await send("gemini", { model, messages })).body;
  expect([contents[1].parts.map((part) => part.thoughtSignature), contents.length]).toEqual([signatures, turns]);
  expect(contents[2].parts[0].functionResponse.response).toEqual({ output: '{"$ref":"#"}' });
});

test("its own ids are echoed, a repeated one is replaced, and a signature on empty text goes back", async () => {
  const parts = [
    { functionCall: { id: "x", name: "w" } },
    { functionCall: { id: "x", name: "w" } },
    { text: "", thoughtSignature: "S" },
  ];
  const { message, toolCalls } = await answering(parts);
  expect(toolCalls[1].id).not.toBe("x");
  const { contents } = (
    await send("gemini", { messages: [...hello, message, ...toolCalls.map(({ id }) => resultOf(id))] })
  ).body;
  expect([contents[1].parts[2], contents[2].parts.map((part) => part.functionResponse.id)]).toEqual([
    parts[2],
    ["x", undefined],
  ]);
});

test("const becomes enum, and an older model with tools is told the schema in words", async () => {
  const responseFormat = { type: "json_schema", jsonSchema: { type: "object", properties: { tag: { const: "a" } } } };
  expect((await send("gemini", { responseFormat })).body.generationConfig.responseJsonSchema.properties.tag).toEqual({
    enum: ["a"],
  });
  const { body, warnings } = await send("gemini", { responseFormat, model: "gemini-2.5-pro", tools: [weather] });
  expect([body.generationConfig, warnings]).toEqual([{}, ["schema_not_enforced"]]);
  expect(body.systemInstruction.parts[0].text).toContain('"tag"');
});

test("a malformed call is a retryable error, and an unknown reason is other", async () => {
  await expect(answering([], "MALFORMED_FUNCTION_CALL")).rejects.toMatchObject({
    retryable: true,
    errorCode: "MALFORMED_FUNCTION_CALL",
  });
  expect((await answering([], "NOVEL")).finishReason).toEqual({ reason: "other", raw: "NOVEL" });
});

test("maxTokens is lowered to the model's limit", async () => {
  const { body, warnings } = await send("gemini", { maxTokens: 128_000 });
  expect([body.generationConfig.maxOutputTokens, warnings]).toEqual([65_536, ["changed_setting"]]);
});
