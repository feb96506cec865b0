import type { ToolCall } from "./content.js";
import { isObject, parseJson } from "./json.js";

/** Makes a call from the argument text that a model wrote, however broken. */
export function parseToolCall(id: string, name: string, rawArguments: string): ToolCall {
  const broken = (argumentsError: string): ToolCall => ({ id, name, arguments: {}, rawArguments, argumentsError });
  let value: unknown;
  try {
    value = rawArguments.trim() === "" ? {} : (JSON.parse(rawArguments) ?? {});
  } catch (error) {
    return broken(`The arguments are not valid JSON: ${error instanceof Error ? error.message : error}`);
  }
  // Small models sometimes encode the object twice.
  if (typeof value === "string") value = parseJson(value);
  return isObject(value)
    ? { id, name, arguments: value, rawArguments }
    : broken("The arguments are not a JSON object.");
}

/** The call as a message keeps it: without a second copy of its arguments. */
export function storedToolCall(call: ToolCall): ToolCall {
  return call.argumentsError === undefined ? { id: call.id, name: call.name, arguments: call.arguments } : call;
}

/** An id for a call that came without one. */
export function newToolCallId(): string {
  return `call_${crypto.randomUUID().replaceAll("-", "").slice(0, 24)}`;
}
