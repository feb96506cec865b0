import { asArray, asObject, isObject, type JsonSchema } from "../model/json.js";
import { allowsNull, inlineRefs, mapChildren, mapSchema, mergeObjects } from "./walk-schema.js";

/** The part of JSON Schema that a vendor can enforce while it generates. */
export interface StrictRules {
  /** Whether a constraint, such as `minimum`, may be sent. */
  enforces(keyword: string, value: unknown): boolean;
  /** If so, an optional property becomes a required one that may be null. */
  requiresEveryProperty: boolean;
  allowsRecursion: boolean;
  maxOptionalProperties: number;
}

const FORMATS = ["date", "time", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];
const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems"];

export const ANTHROPIC_RULES: StrictRules = {
  enforces: (keyword, value) =>
    (keyword === "format" && [...FORMATS, "uri"].includes(String(value))) ||
    (keyword === "minItems" && Number(value) <= 1),
  requiresEveryProperty: false,
  allowsRecursion: false,
  maxOptionalProperties: 12,
};

export const OPENAI_RULES: StrictRules = {
  enforces: (keyword, value) =>
    BOUNDS.includes(keyword) ||
    (keyword === "format" && FORMATS.includes(String(value))) ||
    (keyword === "pattern" && !/\(\?<?[=!]|\\[pP1-9]/.test(String(value))),
  requiresEveryProperty: true,
  allowsRecursion: true,
  maxOptionalProperties: Number.POSITIVE_INFINITY,
};

const STRUCTURE = /^(type|properties|required|items|anyOf|enum|const|description|title|\$ref|\$defs|definitions)$/;
const IGNORED = /^(\$schema|\$id|\$comment|additionalProperties|unevaluatedProperties)$/;

const isObjectSchema = (node: JsonSchema): boolean => [node.type].flat().includes("object");

/** What this schema says that a closed one cannot. */
function obstacleIn(node: JsonSchema): string | undefined {
  if (node.allOf) return "an intersection";
  if (node.prefixItems || Array.isArray(node.items)) return "a tuple";
  if (node.type === "array" && !isObject(node.items)) return "a list of anything";
  if (!["type", "properties", "anyOf", "enum", "const", "$ref"].some((key) => key in node))
    return "a value of any type";
  const extra = node.additionalProperties;
  const isMap = extra === true || isObject(extra) || node.patternProperties || (!node.properties && extra !== false);
  return isObjectSchema(node) && isMap ? "an object with free keys" : undefined;
}

/** Spells unions, simple intersections and implied types in the one way that the vendors take. */
function respell({ oneOf, ...node }: JsonSchema): JsonSchema {
  if (oneOf) node.anyOf ??= oneOf;
  if (node.properties) node.type ??= "object";
  const types = new Set(
    asArray("const" in node ? [node.const] : node.enum).map((value) => (value === null ? "null" : typeof value)),
  );
  if (types.size > 0 && !types.has("object")) node.type ??= types.size === 1 ? [...types][0] : [...types];
  const { allOf, ...rest } = node;
  const parts = asArray(allOf).filter(isObject);
  if (parts.length === 1 && !rest.properties) return { ...parts[0], ...rest };
  return parts.length > 0 && parts.every(isObjectSchema) ? { ...rest, ...mergeObjects([rest, ...parts], true) } : node;
}

/**
 * Rewrites a schema into one that the vendor can enforce, or says what prevents that. Constraints that the vendor would
 * refuse move into the description, where the model still reads them. The reply is validated against the original.
 */
export function strictSchema(given: JsonSchema, rules: StrictRules): { schema: JsonSchema } | { obstacle: string } {
  const root = mapSchema(given, respell);
  let obstacle = root.type === "object" && !root.anyOf ? undefined : "a root that is not an object";
  if (!rules.allowsRecursion && inlineRefs(root).isRecursive) obstacle = "recursion";
  let optionalCount = 0;

  function close(node: JsonSchema): JsonSchema {
    const properties = Object.entries(asObject(node.properties));
    const required = asArray(node.required);
    const closed = { ...node, properties: node.properties ?? {}, additionalProperties: false };
    optionalCount += properties.filter(([name]) => !required.includes(name)).length;
    if (!rules.requiresEveryProperty) return closed;
    const orNull = properties.map(([name, property]) => {
      const stays = required.includes(name) || allowsNull(asObject(property), root);
      return [name, stays ? property : { anyOf: [property, { type: "null" }] }];
    });
    return { ...closed, properties: Object.fromEntries(orNull), required: properties.map(([name]) => name) };
  }

  function fit(node: JsonSchema): JsonSchema {
    obstacle ??= obstacleIn(node);
    if (node.$ref && node !== root) return { $ref: node.$ref };
    const kept: JsonSchema = {};
    const notes: string[] = [];
    for (const [keyword, value] of Object.entries(node)) {
      if (STRUCTURE.test(keyword) || rules.enforces(keyword, value)) kept[keyword] = value;
      else if (!IGNORED.test(keyword) && Math.abs(Number(value)) !== Number.MAX_SAFE_INTEGER) {
        notes.push(`${keyword}: ${JSON.stringify(value)}`);
      }
    }
    if (notes.length > 0) kept.description = `${kept.description ?? ""} (${notes.join(", ")})`.trim();
    const fitted = mapChildren(kept, fit);
    return isObjectSchema(fitted) ? close(fitted) : fitted;
  }

  const schema = fit(root);
  if (optionalCount > rules.maxOptionalProperties) obstacle ??= `${optionalCount} optional properties`;
  return obstacle === undefined ? { schema } : { obstacle };
}
