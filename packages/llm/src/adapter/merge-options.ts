import { isObject, type JsonObject } from "../model/json.js";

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
