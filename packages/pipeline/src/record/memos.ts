import * as z from "zod";
import type { RunRecord } from "./records.js";

/** The name under which an LLM stage remembers its session and its prompt. */
export const BRIEFING = "plan";

const briefingSchema = z.object({ value: z.object({ prompt: z.string() }) });

/** The key of the memo that holds what a stage remembers under this name. */
export function rememberedKey(name: string): string {
  return `remembered:${name}`;
}

/** The prompt that an LLM stage was given, if this is the record that holds it. */
export function recordedPrompt(record: RunRecord): { serial: number; prompt: string } | undefined {
  if (record.type !== "memo" || record.key !== rememberedKey(BRIEFING)) return undefined;
  const { data } = briefingSchema.safeParse(record.value);
  return data && { serial: record.serial, prompt: data.value.prompt };
}
