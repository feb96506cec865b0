import { asArray, asNumber, asObject, asString, isObject, type JsonObject, parseJson } from "../model/json.js";

/** What can be read from any provider's error body. */
export interface ErrorBody {
  message: string;
  /** The codes, types and reasons that it gives, the most exact first. */
  codes: string[];
  /** An HTTP status inside the body, as errors in a stream have. */
  status: number | undefined;
  /** Google's typed details. */
  details: JsonObject[];
}

const LONGEST_MESSAGE = 2000;

/** A proxy's error page is reduced to its words. */
function readableText(text: string): string {
  if (!/^\s*<(!doctype|html|head|body|h1|\?xml)/i.test(text)) return text.trim();
  const words = text.slice(0, 50_000).replace(/<(script|style)\b[\s\S]*?(<\/\1>|$)|<[^<>]*>/gi, " ");
  return `an HTML page, probably from a proxy or a wrong base URL: ${words.replace(/\s+/g, " ").trim().slice(0, 300)}`;
}

function messageOf(body: unknown, error: JsonObject): string {
  if (typeof body === "string") return readableText(body);
  const { error: plain, detail } = asObject(body);
  const message = asString(error.message) ?? asString(plain) ?? asString(detail) ?? JSON.stringify(body) ?? "";
  // OpenRouter wraps the error of the provider behind it.
  const upstream = asString(asObject(error.metadata).raw);
  if (!upstream) return message;
  return `${message}: ${asString(asObject(asObject(parseJson(upstream)).error).message) ?? upstream}`;
}

export function readErrorBody(given: unknown): ErrorBody {
  const body: unknown = Array.isArray(given) ? given[0] : given;
  const outer = asObject(body);
  const error = isObject(outer.error) ? outer.error : outer;
  const details = asArray(error.details).filter(isObject);
  const codes = [...details.map((detail) => detail.reason), error.code, error.status, error.type];
  const status = asNumber(error.code) ?? asNumber(error.status_code);
  return {
    message: messageOf(body, error).slice(0, LONGEST_MESSAGE),
    codes: codes.filter((code): code is string => typeof code === "string" && code !== "" && code !== "error"),
    status: status !== undefined && status >= 400 && status < 600 ? status : undefined,
    details,
  };
}
