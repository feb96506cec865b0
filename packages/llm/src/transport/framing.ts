import { createParser } from "eventsource-parser";
import { ConfigurationError, StreamError } from "../errors/errors.js";
import { parseJson } from "../model/json.js";

export const MAX_EVENT_LENGTH = 32 * 1024 * 1024;

/** An event's data. That of an event which is named `error` is wrapped, since it may be any text. */
export type Payload = string | { error: string };

/** Splits a body into the payloads of its events. */
export interface Framing {
  feed(text: string): Payload[];
  /** Takes the end of the body. `unframed` is whatever was no event: a plain JSON answer, an error, a web page. */
  end(): { payloads: Payload[]; unframed: string };
}

function checkLength(length: number): void {
  if (length > MAX_EVENT_LENGTH) {
    throw new StreamError("One event in the stream is larger than the limit of 32 MB.", { retryable: false });
  }
}

/** Server-sent events. */
export function sseFraming(): Framing {
  const payloads: Payload[] = [];
  let unframed = "";
  let sinceEvent = 0;
  const parser = createParser({
    onEvent({ data, event }) {
      payloads.push(event === "error" ? { error: data } : data);
    },
    onError({ line = "" }) {
      // The start of a field's name is where the stream was cut, not something that the server said.
      if ("data".startsWith(line) || "event".startsWith(line)) return;
      unframed += `${line.replace(/^error: /, "")}\n`;
    },
  });
  return {
    feed(text) {
      sinceEvent += text.length;
      checkLength(Math.max(sinceEvent, unframed.length));
      parser.feed(text);
      if (payloads.length > 0) sinceEvent = 0;
      return payloads.splice(0);
    },
    end() {
      parser.feed("\n\n");
      return { payloads, unframed: unframed.trim() };
    },
  };
}

/** One JSON object a line. */
export function jsonLinesFraming(): Framing {
  let unfinished = "";
  let unframed = "";
  function isPayload(line: string): boolean {
    if (unframed === "" && line.startsWith('{"')) return true;
    if (line.trim() !== "") unframed += `${line}\n`;
    return false;
  }
  return {
    feed(text) {
      checkLength(unfinished.length + unframed.length + text.length);
      const lines = text.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      return lines.filter(isPayload);
    },
    end() {
      const isCutShort = unframed === "" && unfinished.startsWith("{") && parseJson(unfinished) === undefined;
      return { payloads: isCutShort ? [] : [unfinished].filter(isPayload), unframed: unframed.trim() };
    },
  };
}

/** `JSON.stringify` escapes a surrogate only when it is alone. An escaped backslash is matched in order to skip it. */
const LONE_SURROGATE = /\\(?:\\|ud[89a-f][0-9a-f]{2})/g;

/** JSON in which half an emoji, which providers refuse, has become U+FFFD. */
export function wellFormedJson(value: unknown): string {
  let text: string;
  try {
    text = JSON.stringify(value) ?? "";
  } catch (cause) {
    throw new ConfigurationError(`The request holds a value that JSON cannot: ${cause}`, { cause });
  }
  return text.includes("\\ud") ? text.replace(LONE_SURROGATE, (found) => (found === "\\\\" ? found : "\uFFFD")) : text;
}
