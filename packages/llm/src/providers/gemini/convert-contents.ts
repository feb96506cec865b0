import type { JsonObject } from "../../model/json.js";
import type { AssistantPart, PairedResult, Turn, UserPart } from "../../request/history.js";

interface Content {
  role: "user" | "model";
  parts: JsonObject[];
}

/** Gemini 3 and later refuse a call without a signature. This is what they take for one that another model made. */
const PLACEHOLDER_SIGNATURE = "skip_thought_signature_validator";

/** Results are matched to calls by order, so only an id that Gemini gave goes back to it. */
const ownId = (call: AssistantPart): unknown => call.providerState?.data?.id;

function userPart(part: UserPart): JsonObject {
  if (part.kind === "text") return { text: part.text };
  if (part.kind === "provider") return part.raw;
  const { url: fileUri, base64: data, mediaType: mimeType } = part;
  return fileUri ? { fileData: { mimeType, fileUri } } : { inlineData: { mimeType, data } };
}

function modelParts(parts: readonly AssistantPart[], isModern: boolean): JsonObject[] {
  const firstCall = parts.find(({ kind }) => kind === "tool_call");
  return parts.flatMap((part): JsonObject[] => {
    const thoughtSignature = part.providerState?.data?.signature;
    if (part.kind === "provider") return [part.raw];
    if (part.kind === "text") return [{ text: part.text, thoughtSignature }];
    if (part.kind !== "tool_call")
      return thoughtSignature ? [{ text: part.thinking.text, thought: true, thoughtSignature }] : [];
    // Of parallel calls only the first is ever signed.
    const fallback = isModern && part === firstCall ? PLACEHOLDER_SIGNATURE : undefined;
    const functionCall = { id: ownId(part), name: part.toolCall.name, args: part.toolCall.arguments };
    return [{ functionCall, thoughtSignature: thoughtSignature ?? fallback }];
  });
}

/** A result goes as text: in an object, Gemini would take a `$ref` key for a reference to a file. */
function resultContents(results: readonly PairedResult[], isModern: boolean): Content[] {
  const responses = results.map(({ call, text, isError, image }) => ({
    functionResponse: {
      id: ownId(call),
      name: call.toolCall.name,
      response: isError ? { error: text } : { output: text },
      parts: image && isModern ? [userPart(image)] : undefined,
    },
  }));
  const images = isModern ? [] : results.flatMap(({ image }) => (image ? [userPart(image)] : []));
  return [responses, images].filter((parts) => parts.length > 0).map((parts) => ({ role: "user", parts }));
}

/** Turns as `contents`. `isModern` is for Gemini 3 and later. */
export function convertContents(turns: readonly Turn[], isModern: boolean): Content[] {
  const contents: Content[] = [];
  for (const turn of turns) {
    const last = contents.at(-1);
    if (turn.role === "tool") contents.push(...resultContents(turn.results, isModern));
    else if (turn.role === "user") contents.push({ role: "user", parts: turn.parts.map(userPart) });
    // A call must come straight after a user's turn, so the model's neighbouring turns are joined.
    else if (last?.role === "model") last.parts.push(...modelParts(turn.parts, isModern));
    else contents.push({ role: "model", parts: modelParts(turn.parts, isModern) });
  }
  return contents;
}
