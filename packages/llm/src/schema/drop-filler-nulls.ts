import { asArray, asObject, isObject, type JsonObject, type JsonSchema } from "../model/json.js";
import { allowsNull, branchesOf, resolveRef } from "./walk-schema.js";

/** The schemas that may describe a value: this one, and those that it refers to or is made of. */
function candidates(schema: JsonSchema, root: JsonSchema, seen = new Set<JsonSchema>()): JsonSchema[] {
  if (seen.has(schema)) return [];
  seen.add(schema);
  const inner = [...branchesOf(schema), ...asArray(schema.allOf).filter(isObject)];
  if (typeof schema.$ref === "string") inner.push(resolveRef(schema.$ref, root));
  return [schema, ...inner.flatMap((child) => candidates(child, root, seen))];
}

/** False for the branches of a tagged union that have another tag. */
function tagsMatch(schema: JsonSchema, value: JsonObject): boolean {
  return Object.entries(asObject(schema.properties)).every(([name, property]) => {
    const tag = asObject(property).const;
    return tag === undefined || value[name] === null || value[name] === undefined || value[name] === tag;
  });
}

export function dropFillerNullsIn(value: JsonObject, schemas: JsonSchema[], root: JsonSchema): JsonObject {
  const shapes = schemas.flatMap((schema) => candidates(schema, root)).filter((shape) => tagsMatch(shape, value));
  const entries = Object.entries(value).flatMap(([name, item]) => {
    const owners = shapes.filter((shape) => Object.hasOwn(asObject(shape.properties), name));
    const properties = owners.map((shape) => asObject(asObject(shape.properties)[name]));
    const isOptional = owners.some((shape) => !asArray(shape.required).includes(name));
    const isFiller = item === null && isOptional && !properties.some((property) => allowsNull(property, root));
    return isFiller ? [] : [[name, drop(item, properties, root)]];
  });
  return Object.fromEntries(entries);
}

function drop(value: unknown, schemas: JsonSchema[], root: JsonSchema): unknown {
  if (schemas.length === 0) return value;
  if (isObject(value)) return dropFillerNullsIn(value, schemas, root);
  if (!Array.isArray(value)) return value;
  const items = schemas.flatMap((schema) => candidates(schema, root)).map((shape) => shape.items);
  return value.map((item) => drop(item, items.filter(isObject), root));
}

/** Removes the nulls that stand for "left out": OpenAI's strict mode has no other way to skip an optional property. */
export function dropFillerNulls(value: unknown, schema: JsonSchema): unknown {
  return drop(value, [schema], schema);
}
