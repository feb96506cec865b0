import type { ToolRegistry } from "../tools/tool-registry.js";

/** Call markup at the start of a line, or JSON with a name that is the whole reply. Prose may quote either. */
const PRINTED_CALL = [
  /^[ \t]*(?:<tool_call>\s*)?<function=([\w-]+)>/m,
  /^[ \t]*<tool_call>\s*\{\s*"name"\s*:\s*"([\w-]+)"/m,
  /^(?:```\w*\s*)?\{\s*"name"\s*:\s*"([\w-]+)"\s*,\s*"(?:arguments|parameters)".*\}\s*(?:```)?$/s,
];

/**
 * What to tell a model whose reply is a call of an offered tool, written as text. The adapters for local servers turn
 * such text into real calls, so this is for what they could not read, and for models that are not set up that way.
 */
export function textCallAdvice(reply: string, registry: ToolRegistry): string | undefined {
  const name = PRINTED_CALL.map((pattern) => pattern.exec(reply.trim())?.[1]).find(
    (found) => found && registry.get(found),
  );
  return name && `You wrote a call of ${name} as text, so nothing ran. Make a real tool call, or give your answer.`;
}
