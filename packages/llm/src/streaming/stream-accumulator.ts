import type { ContentPart, TextPart, ThinkingData } from "../model/content.js";
import { storedToolCall } from "../model/parse-tool-call.js";
import { createResponse, type Response } from "../model/response.js";
import type { StreamEvent } from "../model/stream-event.js";
import { createUsage } from "../model/usage.js";

type Head = Pick<Response, "id" | "provider" | "model" | "warnings">;

/** Collects a stream's events into a response. Over several steps, it holds the latest. */
export class StreamAccumulator {
  #head: Head = { id: "", provider: "", model: "", warnings: [] };
  #content: ContentPart[] = [];
  readonly #texts = new Map<string, TextPart>();
  readonly #thoughts = new Map<string, ThinkingData>();
  #finished: Response | undefined;
  #hasFailed = false;

  process(event: StreamEvent | { type: "step_finish" }): void {
    switch (event.type) {
      case "text_delta":
        this.#text(event.textId).text += event.delta;
        break;
      case "reasoning_delta":
        this.#thought(event.reasoningId).text += event.reasoningDelta;
        break;
      case "tool_call_end":
        this.#content.push({ kind: "tool_call", toolCall: storedToolCall(event.toolCall) });
        break;
      case "stream_start":
        this.#head = { id: event.id, provider: event.provider, model: event.model, warnings: event.warnings };
        this.#reset();
        break;
      case "step_finish":
        this.#reset();
        break;
      case "finish":
        this.#finished = event.response;
        break;
      case "error":
        this.#hasFailed = true;
        break;
    }
  }

  /** After `finish`, what `complete()` would have returned. Before it, what has come so far, without signatures or usage. */
  response(): Response {
    return (
      this.#finished ??
      createResponse({
        ...this.#head,
        message: { role: "assistant", content: structuredClone(this.#content) },
        finishReason: this.#hasFailed ? { reason: "error" } : { reason: "other", raw: "unfinished" },
        usage: createUsage(),
      })
    );
  }

  #text(id: string): TextPart {
    let part = this.#texts.get(id);
    if (!part) {
      part = { kind: "text", text: "" };
      this.#texts.set(id, part);
      this.#content.push(part);
    }
    return part;
  }

  #thought(id: string): ThinkingData {
    let thinking = this.#thoughts.get(id);
    if (!thinking) {
      thinking = { text: "" };
      this.#thoughts.set(id, thinking);
      this.#content.push({ kind: "thinking", thinking });
    }
    return thinking;
  }

  #reset(): void {
    this.#content = [];
    this.#texts.clear();
    this.#thoughts.clear();
    this.#finished = undefined;
    this.#hasFailed = false;
  }
}
