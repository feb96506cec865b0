import { asArray, asObject, isObject, type JsonSchema } from "../model/json.js";

const SINGLE = ["items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames"];
const LISTS = ["anyOf", "oneOf", "allOf", "prefixItems", "items"];
const MAPS = ["properties", "patternProperties", "$defs", "definitions"];

/** A copy of one schema with `change` applied to the schemas directly inside it. */
export function mapChildren(schema: JsonSchema, change: (child: JsonSchema) => JsonSchema): JsonSchema {
  const visit = (child: unknown): unknown => (isObject(child) ? change(child) : child);
  const entries = Object.entries(schema).map(([key, value]) => {
    if (Array.isArray(value)) return [key, LISTS.includes(key) ? value.map(visit) : value];
    if (!isObject(value) || !MAPS.includes(key)) return [key, SINGLE.includes(key) ? visit(value) : value];
    return [key, Object.fromEntries(Object.entries(value).map(([name, child]) => [name, visit(child)]))];
  });
  return Object.fromEntries(entries);
}

/** Rewrites every schema in a document, the innermost first. */
export function mapSchema(schema: JsonSchema, change: (node: JsonSchema) => JsonSchema): JsonSchema {
  return change(mapChildren(schema, (child) => mapSchema(child, change)));
}

/** What a local `$ref` points at. */
export function resolveRef(ref: string, root: JsonSchema): JsonSchema {
  const steps = ref.split("/").slice(1);
  const keys = steps.map((step) => decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~"));
  const step = (node: unknown, key: string): unknown => (Array.isArray(node) ? node[Number(key)] : asObject(node)[key]);
  return ref.startsWith("#") ? asObject(keys.reduce(step, root)) : {};
}

/** Replaces references by their targets. Where one leads back to itself, only its type is left. */
export function inlineRefs(root: JsonSchema): { schema: JsonSchema; isRecursive: boolean } {
  let isRecursive = false;
  const inline = ({ $ref, $defs, definitions, ...node }: JsonSchema, within: string[]): JsonSchema => {
    if (typeof $ref !== "string") return mapChildren(node, (child) => inline(child, within));
    const target = resolveRef($ref, root);
    if (!within.includes($ref)) return inline({ ...target, ...node }, [...within, $ref]);
    isRecursive = true;
    return { type: target.type ?? "object" };
  };
  const schema = inline(root, ["#"]);
  return { schema, isRecursive };
}

/** The alternatives of a union, or none. */
export const branchesOf = (schema: JsonSchema): JsonSchema[] => asArray(schema.anyOf ?? schema.oneOf).filter(isObject);

export function allowsNull(schema: JsonSchema, root: JsonSchema, depth = 0): boolean {
  if (depth > 16) return false;
  if (typeof schema.$ref === "string") return allowsNull(resolveRef(schema.$ref, root), root, depth + 1);
  if (schema.anyOf ?? schema.oneOf) return branchesOf(schema).some((branch) => allowsNull(branch, root, depth + 1));
  if (Array.isArray(schema.enum)) return schema.enum.includes(null);
  if ("const" in schema) return schema.const === null;
  return schema.type === undefined ? !schema.allOf && !schema.properties : [schema.type].flat().includes("null");
}

/** Joins object schemas. A property is required if `all` of them apply and any needs it, or if every one needs it. */
export function mergeObjects(schemas: JsonSchema[], all: boolean): JsonSchema {
  const variants = new Map<string, Map<string, unknown>>();
  for (const [name, property] of schemas.flatMap((schema) => Object.entries(asObject(schema.properties)))) {
    variants.set(name, (variants.get(name) ?? new Map()).set(JSON.stringify(property), property));
  }
  const needs = (name: string) => (schema: JsonSchema) => asArray(schema.required).includes(name);
  const properties = [...variants].map(([name, found]) => {
    const choices = [...found.values()];
    return [name, choices.length === 1 || all ? choices.at(-1) : { anyOf: choices }];
  });
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    required: [...variants.keys()].filter((name) => (all ? schemas.some(needs(name)) : schemas.every(needs(name)))),
  };
}

/** A tool's parameters with the plain object root that providers insist on. A union there is widened to one object. */
export function toolSchema({ $schema, ...schema }: JsonSchema): JsonSchema {
  if (!(schema.anyOf ?? schema.oneOf ?? schema.allOf ?? schema.$ref)) {
    return { ...schema, type: "object", properties: schema.properties ?? {} };
  }
  const { anyOf, oneOf, allOf, ...root } = inlineRefs(schema).schema;
  const union = mergeObjects(branchesOf({ anyOf, oneOf }), false);
  return { ...root, ...mergeObjects([root, union, ...asArray(allOf).filter(isObject)], true) };
}
