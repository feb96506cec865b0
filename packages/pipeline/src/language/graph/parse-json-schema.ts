import { messageOf } from "@attractor/agent/internal";
import type { JsonSchema } from "@attractor/llm";
import * as z from "zod";

const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"] as const;
const typeName = z.enum(TYPES);

/** The keywords whose mistakes a validator would pass over, or meet only once a model has been paid. */
function shapeOf(root: unknown): z.ZodType {
  const inner: z.ZodType = z.lazy(() =>
    z.preprocess((schema) => (typeof schema === "boolean" ? {} : schema), keywords),
  );
  const named = z.record(z.string(), inner).optional();
  const several = z.array(inner).optional();
  const keywords = z.looseObject({
    type: z.union([typeName, z.array(typeName)], `must be one of ${TYPES.join(", ")}`).optional(),
    required: z.array(z.string(), "must be a list of names").optional(),
    enum: z.array(z.unknown()).optional(),
    pattern: z.string().refine(isPattern, "is no regular expression").optional(),
    $ref: z
      .string()
      .refine((reference) => leadsInto(root, reference), "must point into this schema, as #/$defs/name does")
      .optional(),
    items: z.preprocess((items) => [items].flat(), z.array(inner)).optional(),
    additionalProperties: inner.optional(),
    not: inner.optional(),
    properties: named,
    $defs: named,
    definitions: named,
    prefixItems: several,
    allOf: several,
    anyOf: several,
    oneOf: several,
  });
  return keywords;
}

/** A JSON Schema from its text, or what is wrong with it, as a clause. */
export function parseJsonSchema(text: string): { schema?: JsonSchema; problem?: string } {
  try {
    const schema = JSON.parse(text);
    const [issue] = shapeOf(schema).safeParse(schema).error?.issues ?? [];
    if (!issue) return { schema };
    return { problem: `is no JSON Schema (${[issue.path.join("."), issue.message].filter(Boolean).join(": ")})` };
  } catch (error) {
    return { problem: `is not JSON (${messageOf(error).replace(/\s+/g, " ")})` };
  }
}

function isPattern(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

function leadsInto(root: unknown, reference: string): boolean {
  if (!reference.startsWith("#/")) return reference.startsWith("#");
  const steps = reference.split("/").slice(1);
  const keys = steps.map((step) => decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~"));
  return keys.reduce((part, key) => new Map(Object.entries(part ?? {})).get(key), root) !== undefined;
}
