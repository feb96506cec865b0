import type { SDKError } from "../../errors/errors.js";
import type { ContentPart } from "../../model/content.js";
import { asArray, asObject, type JsonObject, parseJson } from "../../model/json.js";
import type { Request, ToolDefinition } from "../../model/request.js";
import type { FinishReason } from "../../model/response.js";
import type { Usage } from "../../model/usage.js";

/** A failure as a provider would send it. */
export interface ScriptedFailure {
  status: number;
  message?: string;
  /** The provider's code, such as `insufficient_quota`. */
  code?: string;
  retryAfterMs?: number;
}

/** A reply with its defaults filled in. */
export interface PlannedReply {
  id: string;
  pieces: readonly string[];
  reasoning: string | undefined;
  calls: { id: string; name: string; argumentText: string }[];
  finishReason: FinishReason["reason"];
  usage: Usage;
  error: SDKError | ScriptedFailure | undefined;
  hasContent: boolean;
}

/** One wire protocol, from the server's side. */
export interface WireFormat {
  provider: string;
  path: RegExp;
  contentType: string;
  readRequest(body: JsonObject, path: string): Request;
  /** A reply's frames: those with its content, and those that complete it. */
  frames(reply: PlannedReply, model: string): { content: string[]; closing: string[] };
  errorBody(failure: ScriptedFailure): JsonObject;
  /** Frames one event. */
  frame(event: JsonObject): string;
}

export const EVENT_STREAM = "text/event-stream";

export const dataFrame = (event: JsonObject): string => `data: ${JSON.stringify(event)}\n\n`;

export const namedFrame = (event: JsonObject): string => `event: ${event.type ?? "error"}\n${dataFrame(event)}`;

export const objectsIn = (list: unknown): JsonObject[] => asArray(list).map(asObject);

/** The text of content that is a string or a list of blocks. */
export const textIn = (content: unknown): string =>
  typeof content === "string"
    ? content
    : objectsIn(content)
        .map(({ text }) => text ?? "")
        .join("");

export const textPart = (content: unknown): ContentPart[] => {
  const text = textIn(content);
  return text === "" ? [] : [{ kind: "text", text }];
};

export const callPart = (id: unknown, name: unknown, input: unknown): ContentPart => ({
  kind: "tool_call",
  toolCall: {
    id: String(id),
    name: String(name),
    arguments: asObject(typeof input === "string" ? parseJson(input) : input),
  },
});

export const toolOf = ({ name, description }: JsonObject, parameters: unknown): ToolDefinition => ({
  name: String(name),
  description: String(description),
  parameters: asObject(parameters),
});

export const openAIErrorBody = ({ status, message, code }: ScriptedFailure): JsonObject => ({
  error: { message, code: code ?? status },
});
