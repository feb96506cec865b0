import { expect, test } from "vitest";
import { z } from "zod";
import { jsonSchemaOf } from "./describe-schema.js";
import { dropFillerNulls } from "./drop-filler-nulls.js";
import { ANTHROPIC_RULES, OPENAI_RULES, strictSchema } from "./strict-schema.js";
import { toolSchema } from "./walk-schema.js";

const described = (schema) => jsonSchemaOf(schema, "The schema");
const Order = z.object({
  count: z.int().min(1),
  code: z
    .string()
    .regex(/^(?=a)/)
    .optional(),
  minimum: z.email(),
});
const Tree = z.object({
  get children() {
    return z.array(Tree);
  },
});
const Shape = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("dot"), label: z.string().optional() }),
  z.object({ kind: z.literal("box"), label: z.string().nullable() }),
]);

test("for OpenAI every property is required, and an optional one may be null", () => {
  expect(strictSchema(described(Order), OPENAI_RULES).schema).toMatchObject({
    additionalProperties: false,
    required: ["count", "code", "minimum"],
    properties: {
      count: { minimum: 1 },
      code: { anyOf: [{ type: "string", description: '(pattern: "^(?=a)")' }, { type: "null" }] },
    },
  });
});

test("for Anthropic bounds move into the description", () => {
  const { schema } = strictSchema(described(Order), ANTHROPIC_RULES);
  expect(schema.properties.count).toEqual({ type: "integer", description: "(minimum: 1)" });
  expect(schema).toMatchObject({
    additionalProperties: false,
    required: ["count", "minimum"],
    properties: { minimum: { format: "email" } },
  });
});

test("unions, intersections and bare enums are respelt", () => {
  const both = {
    allOf: [{ properties: { a: { enum: [1] } }, required: ["a"] }, { properties: { b: { const: "x" } } }],
  };
  const { schema } = strictSchema({ properties: { shape: described(Shape), both } }, ANTHROPIC_RULES);
  expect(schema.properties.shape.anyOf).toMatchObject([
    { additionalProperties: false },
    { additionalProperties: false },
  ]);
  expect(schema.properties.both).toMatchObject({
    type: "object",
    properties: { a: { type: "number" }, b: { type: "string" } },
    required: ["a"],
  });
});

test.each([
  [z.object({ map: z.record(z.string(), z.int()) }), "an object with free keys", "an object with free keys"],
  [z.object({ pair: z.tuple([z.int()]) }), "a tuple", "a tuple"],
  [z.object({ any: z.unknown() }), "a value of any type", "a value of any type"],
  [Tree, "recursion", undefined],
  [
    z.object(Object.fromEntries([..."abcdefghijklm"].map((name) => [name, z.int().optional()]))),
    "13 optional properties",
    undefined,
  ],
])("what a vendor cannot enforce is named, not sent: %#", (schema, ...obstacles) => {
  expect([ANTHROPIC_RULES, OPENAI_RULES].map((rules) => strictSchema(described(schema), rules).obstacle)).toEqual(
    obstacles,
  );
});

test("filler nulls are dropped through lists and unions", () => {
  const shapes = [
    { kind: "dot", label: null },
    { kind: "box", label: null },
  ];
  expect(dropFillerNulls(shapes, described(z.array(Shape)))).toStrictEqual([{ kind: "dot" }, shapes[1]]);
});

test("a tool's root is always a plain object", () => {
  expect(toolSchema({})).toEqual({ type: "object", properties: {} });
  const widened = toolSchema(described(Shape));
  expect(Object.keys(widened)).toEqual(["type", "properties", "required"]);
  expect(widened).toMatchObject({
    required: ["kind"],
    properties: { kind: { anyOf: [{ const: "dot" }, { const: "box" }] } },
  });
});
