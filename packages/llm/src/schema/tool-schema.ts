import { asArray, asObject, isObject, type JsonSchema } from "../model/json.js";
import { branchesOf, inlineRefs } from "./walk-schema.js";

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
