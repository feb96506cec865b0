import { createParser } from "eventsource-parser";
import { StreamError } from "../errors/errors.js";
import { parseJson } from "../model/json.js";

export const MAX_EVENT_LENGTH = 32 * 1024 * 1024;

/** Splits a body into the payloads of its events. */
export interface Framing {
  feed(text: string): void;
  /** Takes the end of the body, and returns whatever was no event: a plain JSON answer, an error, a web page. */
  end(): string;
}

export type CreateFraming = (onPayload: (payload: string, name?: string) => void) => Framing;

function checkLength(length: number): void {
  if (length > MAX_EVENT_LENGTH) {
    throw new StreamError("One event in the stream is larger than the limit of 32 MB.", { retryable: false });
  }
}

/** Server-sent events. */
export const sseFraming: CreateFraming = (onPayload) => {
  let unframed = "";
  let sinceEvent = 0;
  const parser = createParser({
    onEvent({ data, event }) {
      sinceEvent = 0;
      onPayload(data, event);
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
    },
    end() {
      parser.feed("\n\n");
      return unframed.trim();
    },
  };
};

/** One JSON object a line. */
export const jsonLinesFraming: CreateFraming = (onPayload) => {
  let unfinished = "";
  let unframed = "";
  const take = (line: string): void => {
    if (unframed === "" && line.startsWith('{"')) onPayload(line);
    else if (line.trim() !== "") unframed += `${line}\n`;
  };
  return {
    feed(text) {
      checkLength(unfinished.length + unframed.length + text.length);
      const lines = text.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      for (const line of lines) take(line);
    },
    end() {
      if (parseJson(unfinished) !== undefined || unframed !== "" || !unfinished.startsWith("{")) take(unfinished);
      return unframed.trim();
    },
  };
};
