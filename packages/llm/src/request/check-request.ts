import { ConfigurationError } from "../errors/errors.js";
import { asObject, isObject } from "../model/json.js";
import type { Request } from "../model/request.js";
import { EFFORTS } from "./context.js";

const ROLES = ["system", "developer", "user", "assistant", "tool"];

/** The field that holds the content of each kind of part. */
const CONTENT_FIELD: Record<string, string> = {
  text: "text",
  image: "image",
  audio: "audio",
  document: "document",
  tool_call: "toolCall",
  tool_result: "toolResult",
  thinking: "thinking",
  redacted_thinking: "thinking",
  provider: "raw",
};

const isText = (value: unknown): boolean => typeof value === "string";

function isPart(value: unknown): boolean {
  const part = asObject(value);
  const content = part[CONTENT_FIELD[String(part.kind)] ?? ""];
  if (part.kind === "tool_call") return [asObject(content).id, asObject(content).name].every(isText);
  return part.kind === "text" ? isText(content) : isObject(content);
}

function messageFault(message: unknown, index: number): string | undefined {
  const { role, content } = asObject(message);
  if (!ROLES.includes(String(role))) return `messages[${index}] needs one of the roles ${ROLES.join(", ")}.`;
  if (!Array.isArray(content)) return `messages[${index}].content must be a list of parts. Use Message.user("...").`;
  const bad = content.findIndex((part) => !isPart(part));
  return bad < 0 ? undefined : `messages[${index}].content[${bad}] is not a part, such as { kind: "text", text }.`;
}

function toolFault({ tools = [], toolChoice }: Request): string | undefined {
  if (!Array.isArray(tools)) return "tools must be a list.";
  const names = new Set<string>();
  for (const { name, parameters } of tools) {
    if (!/^[a-zA-Z_][\w-]{0,63}$/.test(name ?? "")) {
      return `The tool name "${name}" must start with a letter, and hold at most 64 letters, digits, _ and -.`;
    }
    if (names.has(name)) return `Two tools are named ${name}.`;
    if (!isObject(parameters) || ("~standard" in parameters && !("properties" in parameters))) {
      return `The parameters of ${name} must be a JSON Schema. To use another kind of schema, make the tool with tool().`;
    }
    names.add(name);
  }
  if (!toolChoice) return undefined;
  if (toolChoice.mode === "named") {
    return names.has(toolChoice.toolName)
      ? undefined
      : `toolChoice names ${toolChoice.toolName}, which is not in tools.`;
  }
  if (toolChoice.mode === "required")
    return names.size > 0 ? undefined : "toolChoice requires a tool, but there are none.";
  return ["auto", "none"].includes(toolChoice.mode)
    ? undefined
    : "toolChoice needs a mode: auto, none, required or named.";
}

function settingFault({ maxTokens, reasoningEffort, responseFormat, stopSequences }: Request): string | undefined {
  if (stopSequences && !(Array.isArray(stopSequences) && stopSequences.every(isText))) {
    return "stopSequences must be a list of strings.";
  }
  if (maxTokens !== undefined && !(Number.isInteger(maxTokens) && maxTokens > 0)) {
    return `maxTokens must be a whole number above 0, not ${maxTokens}.`;
  }
  if (reasoningEffort !== undefined && !EFFORTS.includes(reasoningEffort)) {
    return `reasoningEffort must be one of ${EFFORTS.join(", ")}, not "${reasoningEffort}".`;
  }
  const lacksSchema = responseFormat?.type === "json_schema" && !isObject(responseFormat.jsonSchema);
  return lacksSchema ? "A responseFormat of type json_schema needs a jsonSchema." : undefined;
}

/** Catches what the types rule out, for callers in JavaScript and for conversations that were read from a file. */
export function checkRequest(request: Request): void {
  if (!Array.isArray(request.messages)) throw new ConfigurationError("messages must be a list.");
  const fault = request.messages.map(messageFault).find(Boolean) ?? toolFault(request) ?? settingFault(request);
  if (fault) throw new ConfigurationError(fault);
}
