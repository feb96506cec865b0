import { asObject, isObject, type JsonObject, parseJson } from "../model/json.js";
import type { ToolDefinition } from "../model/request.js";

export interface PrintedCall {
  name: string;
  arguments: JsonObject;
}

/** A call that was read, and where its text ends. */
interface Found {
  calls: PrintedCall[];
  end: number;
}

/** The marks that models put around and between their calls. */
const WRAPPING =
  /(?:\s|<\/?(?:tool_call|tools|function_call)>|\[TOOL_CALLS\]|<\|python_tag\|>|```(?:json|xml|tool_call)?|[,;])*/y;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Reads the JSON object or list that starts at `start`. */
function jsonAt(text: string, start: number): { value: unknown; end: number } | undefined {
  if (text[start] !== "{" && text[start] !== "[") return undefined;
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const char = text[at];
    if (char === '"') inString = !inString;
    else if (inString) at += char === "\\" ? 1 : 0;
    else if (char === "{" || char === "[") depth++;
    else if ((char === "}" || char === "]") && --depth === 0) {
      return { value: parseJson(text.slice(start, at + 1)), end: at + 1 };
    }
  }
  return undefined;
}

function callFromJson(value: unknown): PrintedCall | undefined {
  const outer = asObject(value);
  const { name, arguments: given, parameters, description } = isObject(outer.function) ? outer.function : outer;
  const input = typeof given === "string" ? parseJson(given) : (given ?? parameters);
  // With a description, it is the tool's definition that the model has repeated.
  return typeof name === "string" && isObject(input) && !description ? { name, arguments: input } : undefined;
}

/** `{"name": ..., "arguments": ...}`, or a list of them. */
function jsonCallsAt(text: string, at: number): Found | undefined {
  const json = jsonAt(text, at);
  const calls = [json?.value].flat().map(callFromJson);
  return json && calls.every((call) => call !== undefined) ? { calls, end: json.end } : undefined;
}

/** Markup has only text, so the tool's schema says which values to read as JSON. */
function markupValue(text: string, schema: JsonObject): unknown {
  const value = text.replace(/^\r?\n|\r?\n$/g, "");
  const types = [schema, ...[schema.anyOf ?? []].flat().map(asObject)].flatMap(({ type }) => type ?? []);
  const parsed = types.includes("string")
    ? undefined
    : parseJson(value.replace(/^(True|False)$/, (word) => word.toLowerCase()));
  return parsed === undefined ? value : parsed;
}

/** `<function=name>` with `<parameter=key>` elements or a JSON object inside. */
function markupCallAt(text: string, at: number, tools: readonly ToolDefinition[]): Found | undefined {
  const [head, name] = matchAt(/<function=([\w-]+)>\s*/y, text, at) ?? [];
  if (!head || !name) return undefined;
  const properties = asObject(tools.find((tool) => tool.name === name)?.parameters.properties);
  const json = jsonAt(text, at + head.length);
  if (json && !isObject(json.value)) return undefined;
  const entries = Object.entries(asObject(json?.value));
  let end = json?.end ?? at + head.length;
  for (;;) {
    const [element, key = "", value = ""] = matchAt(/\s*<parameter=([^>]+)>([\s\S]*?)<\/parameter>/y, text, end) ?? [];
    if (!element) break;
    entries.push([key, markupValue(value, asObject(properties[key]))]);
    end += element.length;
  }
  const [tail] = matchAt(/\s*<\/function>/y, text, end) ?? [];
  return tail ? { calls: [{ name, arguments: Object.fromEntries(entries) }], end: end + tail.length } : undefined;
}

/** Reads the whole calls to offered tools that `text` starts with, and returns them with the text that follows. */
export function parsePrintedCalls(
  text: string,
  tools: readonly ToolDefinition[],
): { calls: PrintedCall[]; rest: string } {
  const calls: PrintedCall[] = [];
  for (let at = 0; ; ) {
    at += matchAt(WRAPPING, text, at)?.[0].length ?? 0;
    const found = markupCallAt(text, at, tools) ?? jsonCallsAt(text, at);
    const isOffered = found?.calls.every((call) => tools.some(({ name }) => name === call.name));
    if (!found || !isOffered) return { calls, rest: text.slice(at) };
    calls.push(...found.calls);
    at = found.end;
  }
}
