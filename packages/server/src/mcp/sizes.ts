import { headOf } from "@attractor/agent/internal";
import * as z from "zod";

/** The characters of a long text that one call gives. */
export const PAGE_LENGTH = 6000;
/** The most characters of JSON in a result. A page fits even if each of its characters has to be escaped. */
const RESULT_LENGTH = 40_000;

/** A part of a long text. */
export const textPage = z.object({
  text: z.string(),
  length: z.int().describe("The characters in the whole text"),
  nextOffset: z.int().optional().describe("Give this as `offset` to read on. Absent at the end"),
});

export const offsetArgument = z.int().min(0).default(0).describe("The character to begin at");

/** A page never ends between the halves of a character, which some clients' JSON readers refuse. */
export function pageOf(whole: string, offset: number): z.infer<typeof textPage> {
  const text = headOf(whole.slice(offset), PAGE_LENGTH);
  const end = offset + text.length;
  return { text, length: whole.length, nextOffset: end < whole.length ? end : undefined };
}

/** The start of a text, which says how much is missing. */
export function brief(text: string, length: number): string {
  const start = headOf(text, length);
  return start === text ? text : `${start}… [${text.length - start.length} more characters]`;
}

/** A result that is too large has its texts and lists cut, ever shorter, until it is not. */
export function fitted(result: Record<string, unknown>): Record<string, unknown> {
  let fitting = result;
  for (let length = 2048; JSON.stringify(fitting).length > RESULT_LENGTH && length >= 16; length /= 2) {
    fitting = { ...cutFields(result, length), truncated: true };
  }
  return fitting;
}

function cutFields(value: object, length: number): Record<string, unknown> {
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, cut(field, length)]));
}

function cut(value: unknown, length: number): unknown {
  if (typeof value === "string") return brief(value, Math.max(100, length));
  if (Array.isArray(value)) return value.slice(0, length / 4).map((item) => cut(item, length));
  return typeof value === "object" && value !== null ? cutFields(value, length) : value;
}
