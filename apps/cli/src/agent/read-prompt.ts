import { text } from "node:stream/consumers";
import { UsageError } from "../usage-error.js";

/** Stdin is read only on request, because a pipe that is inherited and never closed would hang the agent. */
export async function readPrompt(flag: string): Promise<string> {
  if (flag !== "-") return flag;
  const prompt = await text(process.stdin);
  if (prompt.trim() === "") throw new UsageError("-p - reads the prompt from stdin, which was empty.");
  return prompt;
}
