import { type ContentPart, createResponse, type Response } from "@attractor/llm";
import { newId } from "@attractor/store";
import * as z from "zod";
import type { ToolRegistry } from "../tools/tool-registry.js";

/** A tool call that a model wrote as text. */
interface TextCall {
  readonly name: string;
  readonly arguments: Record<string, unknown>;
}

const argumentsSchema = z.preprocess(
  (value) => (typeof value === "string" ? parseJson(value) : value),
  z.record(z.string(), z.unknown()),
);
const callSchema = z.union([
  z.object({ name: z.string(), arguments: argumentsSchema }),
  z
    .object({ name: z.string(), parameters: argumentsSchema })
    .transform(({ name, parameters }) => ({ name, arguments: parameters })),
]);
const stringProperty = z.object({ type: z.literal("string") });
const propertiesSchema = z.record(z.string(), z.unknown()).catch({});

/** Markup that models are trained to use for calls and nothing else, at the start of a line and up to the end. */
const TRAILING_MARKUP = /^[ \t]*(?:<tool_call>|<function=)[\s\S]*(?:<\/tool_call>|<\/function>)$/m;
const FENCED = /^```\w*[ \t]*\r?\n([\s\S]*?)\s*```$/;

/** The response with real calls in the place of its text, if that text is calls that would all be accepted. */
export function withRecoveredCalls(response: Response, registry: ToolRegistry): Response {
  const calls = response.finishReason.reason === "stop" ? findTextCalls(response.text, registry) : [];
  const valid = calls.length > 0 && calls.every((call) => registry.prepare(call.name, call.arguments).ok);
  if (!valid || response.toolCalls.length > 0) return response;
  const parts = calls.map((call): ContentPart => ({ kind: "tool_call", toolCall: { id: `call_${newId()}`, ...call } }));
  const content = [...response.message.content.filter(({ kind }) => kind !== "text"), ...parts];
  return createResponse({
    ...response,
    message: { role: "assistant", content },
    finishReason: { reason: "tool_calls" },
  });
}

/** What to tell a model whose reply tried to call an offered tool in text, if it did. */
export function textCallAdvice(reply: string, registry: ToolRegistry): string | undefined {
  const call = findTextCalls(reply, registry).find(({ name }) => registry.get(name));
  if (!call) return undefined;
  const prepared = registry.prepare(call.name, call.arguments);
  const advice = `You wrote a call of ${call.name} as text, so nothing ran. Make a real tool call, or give your answer.`;
  return prepared.ok ? advice : `${advice}\n${prepared.error}`;
}

/**
 * The calls that a reply consists of. Bare or fenced JSON counts only if it is the whole reply, since prose may quote
 * it; call markup may follow a preamble. The names and arguments are not checked.
 */
function findTextCalls(reply: string, registry: ToolRegistry): TextCall[] {
  const text = reply.trim();
  const body = FENCED.exec(text)?.[1] ?? text;
  const json = jsonCalls(body);
  if (json.length > 0) return json;
  const markup = TRAILING_MARKUP.exec(body)?.[0] ?? "";
  if (markup.includes("<function=")) return functionCalls(markup, registry);
  return [...markup.matchAll(/<tool_call>([\s\S]*?)<\/tool_call>/g)].flatMap(([, inner = ""]) => jsonCalls(inner));
}

function jsonCalls(text: string): TextCall[] {
  return z.array(callSchema).safeParse([parseJson(text)].flat()).data ?? [];
}

function functionCalls(markup: string, registry: ToolRegistry): TextCall[] {
  return [...markup.matchAll(/<function=([^>\s]+)>([\s\S]*?)<\/function>/g)].map(([, name = "", inner = ""]) => {
    const properties = propertiesSchema.parse(registry.get(name)?.parameters.properties);
    const parameters = [...inner.matchAll(/<parameter=([^>\s]+)>\n?([\s\S]*?)\n?<\/parameter>/g)];
    // This form does not quote strings, so only the schema can tell the text "42" from the number.
    const entries = parameters.map(([, key = "", value = ""]) => [
      key,
      stringProperty.safeParse(properties[key]).success ? value : (parseJson(value) ?? value),
    ]);
    return { name, arguments: Object.fromEntries(entries) };
  });
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
