import fc from "fast-check";
import * as v from "valibot";
import { expect, test } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod/v3";
import { collect } from "../../test/wire.js";
import { generateObject, streamObject } from "../index.js";
import { scriptedClient } from "../testing/index.js";
import { PartialJson } from "./partial-json.js";

const Person = z.object({ name: z.string(), email: z.string().optional(), boss: z.string().nullable().optional() });
const given = (reply, schema = Person) => ({ client: scriptedClient([reply]), model: "any", prompt: "Go", schema });

test.each([
  '{"name":"Al"}',
  '```json\n{"name":"Al"}\n```',
  'Here it is: {"name":"Al"}. Enjoy!',
  '{"name":"Al","email":null}',
])("an object is read from %j", async (reply) => {
  expect((await generateObject(given(reply))).output).toStrictEqual({ name: "Al" });
  expect((await collect(streamObject(given(reply)))).at(-1)).toStrictEqual({ name: "Al" });
});

test("a null that the schema allows is kept", async () => {
  expect((await collect(streamObject(given('{"name":"Al","boss":null}')))).at(-1)).toEqual({ name: "Al", boss: null });
});

test.each([
  ["I cannot.", "is not JSON"],
  ['{"name":5}', "does not match the schema: name:"],
  [{ text: '{"name":"Al"}', finishReason: "length" }, "Raise maxTokens"],
  [{ finishReason: "content_filter" }, "refused"],
])("%j is no object, is not retried, and keeps the reply", async (reply, message) => {
  const expected = {
    name: "NoObjectGeneratedError",
    message: expect.stringContaining(message),
    response: { id: "reply_0_0" },
  };
  await expect(generateObject(given(reply))).rejects.toMatchObject(expected);
  await expect(collect(streamObject(given(reply)))).rejects.toMatchObject(expected);
});

test("a frozen JSON Schema is enforced", async () => {
  const schema = Object.freeze({ properties: { age: { type: "integer", minimum: 0 } }, required: ["age"] });
  expect(await streamObject(given('{"age":3}', schema)).object()).toEqual({ age: 3 });
  await expect(generateObject(given('{"age":-3}', schema))).rejects.toThrow("age: -3 is less than 0");
});

test("a root that is no object is wrapped, with its references", async () => {
  const Tree = z.lazy(() => z.array(z.union([z.number(), Tree])));
  const options = given({ text: ['{"value":[1,', "[2]]}"] }, Tree);
  expect(await collect(streamObject(options))).toEqual([[1], [1, [2]]]);
  expect(JSON.stringify(options.client.requests[0].responseFormat.jsonSchema)).toContain('"$ref":"#/properties/value"');
});

test("partial values grow, and earlier ones never change", async () => {
  const text = ['{"na', 'me":"A\\u00', 'e9","list":[1', "2,{", '"a":tr', "ue}]}"];
  expect(await collect(streamObject(given({ text }, { type: "object" })))).toEqual([
    {},
    { name: "A" },
    { name: "Aé", list: [] },
    { name: "Aé", list: [12, {}] },
    { name: "Aé", list: [12, { a: true }] },
  ]);
});

test("any JSON, cut anywhere, is read as JSON.parse reads it", () => {
  const withoutNulls = (key, value) => (value === null || key === "__proto__" ? 0 : value);
  const property = fc.property(
    fc.jsonValue({ stringUnit: "binary" }),
    fc.integer({ min: 1, max: 9 }),
    fc.nat(2),
    (value, size, indent) => {
      const text = JSON.stringify({ value }, withoutNulls, indent).replaceAll("__proto__", "proto");
      const json = new PartialJson();
      for (let at = 0; at < text.length; at += size) {
        json.write(text.slice(at, at + size));
        json.snapshot();
      }
      expect(json.snapshot()).toEqual(JSON.parse(text));
    },
  );
  fc.assert(property);
});

test("the items that are copied for a long list grow in step with its text", async () => {
  const text = JSON.stringify({ items: Array(10_000).fill(123) });
  const partials = await collect(streamObject(given({ text: text.match(/.{1,20}/g) }, { type: "object" })));
  expect(partials.at(-1).items).toHaveLength(10_000);
  expect(partials.reduce((sum, { items }) => sum + items.length, 0)).toBeLessThan(10 * text.length);
});

const place3 = z3.object({ city: z3.string().describe("Where") });
const placeMini = mini.object({ city: mini.string().register(mini.globalRegistry, { description: "Where" }) });
const placeValibot = v.object({ city: v.pipe(v.string(), v.description("Where"), v.check(Boolean)) });

test.each([
  ["zod 3", z3.object({ from: place3, to: place3, days: z3.string().transform(Number) })],
  ["zod/mini", mini.object({ from: placeMini, to: placeMini, days: mini.pipe(mini.string(), mini.transform(Number)) })],
  ["Valibot", v.object({ from: placeValibot, to: placeValibot, days: v.pipe(v.string(), v.transform(Number)) })],
])("a schema from %s is described to the model, and validates its reply", async (_library, schema) => {
  const trip = { from: { city: "Oslo" }, to: { city: "Rome" }, days: "3" };
  const options = given(JSON.stringify(trip), schema);
  expect((await generateObject(options)).output).toEqual({ ...trip, days: 3 });
  const place = { type: "object", properties: { city: { type: "string", description: "Where" } }, required: ["city"] };
  expect(options.client.requests[0].responseFormat.jsonSchema).toMatchObject({
    properties: { from: place, to: place, days: { type: "string" } },
  });
  await expect(generateObject(given('{"days":3}', schema))).rejects.toThrow("does not match the schema");
});

test("a schema from another library, which cannot describe itself, needs its JSON Schema beside it", async () => {
  const schema = { "~standard": { vendor: "other", validate: (value) => ({ value }) } };
  await expect(generateObject(given("{}", schema))).rejects.toThrow("Pass its JSON Schema as `jsonSchema`");
  expect((await generateObject({ ...given("{}", schema), jsonSchema: { type: "object" } })).output).toEqual({});
});
