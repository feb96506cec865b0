/** An object as `JSON.parse` gives it. */
export type JsonObject = { [key: string]: unknown };

/** A JSON Schema document. */
export type JsonSchema = JsonObject;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value of a JSON text, or undefined if it is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const asString = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
export const asNumber = (value: unknown): number | undefined => (typeof value === "number" ? value : undefined);

/** A copy without the keys whose value is undefined, so that it equals itself after a trip through JSON. */
export function withoutUndefined<T extends object>(value: T): T {
  const copy = { ...value };
  for (const key in copy) {
    if (copy[key] === undefined) delete copy[key];
  }
  return copy;
}

export const nonEmpty = <T>(list: readonly T[] | undefined): T[] | undefined => (list?.length ? [...list] : undefined);

/**
 * Lays a caller's provider options over a request body. Objects merge, unless they are of different types;
 * `tools` and `include` are added to ours; null removes a field; and anything else replaces it.
 */
export function mergeOptions(body: object, options: JsonObject): JsonObject {
  const merged: JsonObject = { ...body };
  for (const [key, theirs] of Object.entries(options)) {
    const ours = merged[key];
    if (isObject(ours) && isObject(theirs) && (theirs.type ?? ours.type) === ours.type) {
      merged[key] = mergeOptions(ours, theirs);
    } else if ((key === "tools" || key === "include") && Array.isArray(ours) && Array.isArray(theirs)) {
      merged[key] = [...new Set([...ours, ...theirs])];
    } else if (theirs !== undefined) {
      merged[key] = theirs ?? undefined;
    }
  }
  return merged;
}
