import type { ContentPart, ToolCall } from "../model/content.js";
import type { JsonObject } from "../model/json.js";
import type { StreamEvent } from "../streaming/stream-event.js";
import { TextBuffer } from "../streaming/text-buffer.js";

/** Decoders take an event's shape on trust, but nothing else may be joined to a text. */
export function checkedText(piece: string): string {
  if (typeof piece !== "string") throw new TypeError(`${JSON.stringify(piece)} stands where a text should`);
  return piece;
}

/** A part of a reply that is still arriving. It reports its deltas and its end to `events`. */
export abstract class Segment {
  /** What the provider will need back with this part. */
  state: JsonObject | undefined;
  protected readonly events: StreamEvent[];
  protected readonly id: string;
  #buffer = new TextBuffer();
  #part: ContentPart | undefined;

  constructor(events: StreamEvent[], id: string) {
    this.events = events;
    this.id = id;
  }

  get text(): string {
    return this.#buffer.toString();
  }

  get lastCharacter(): string {
    return this.#buffer.lastCharacter;
  }

  append(delta: string | null | undefined): void {
    if (!delta) return;
    this.#buffer.add(checkedText(delta));
    this.events.push(this.deltaEvent(delta));
  }

  /** Takes the whole text, which some servers send at the end instead of in pieces. */
  complete(whole: string | null | undefined): void {
    if (!whole || whole === this.text) return;
    if (checkedText(whole).startsWith(this.text)) {
      this.append(whole.slice(this.text.length));
    } else {
      this.#buffer = new TextBuffer();
      this.#buffer.add(whole);
    }
  }

  close(): ContentPart {
    this.#part ??= this.end();
    return this.#part;
  }

  protected abstract deltaEvent(delta: string): StreamEvent;
  protected abstract end(): ContentPart;
}

export class TextSegment extends Segment {
  protected deltaEvent(delta: string): StreamEvent {
    return { type: "text_delta", textId: this.id, delta };
  }

  protected end(): ContentPart {
    this.events.push({ type: "text_end", textId: this.id, text: this.text });
    return { kind: "text", text: this.text };
  }
}

export class ReasoningSegment extends Segment {
  signature = "";

  protected deltaEvent(reasoningDelta: string): StreamEvent {
    return { type: "reasoning_delta", reasoningId: this.id, reasoningDelta };
  }

  protected end(): ContentPart {
    const { text, signature } = this;
    this.events.push({ type: "reasoning_end", reasoningId: this.id, text });
    return { kind: "thinking", thinking: signature ? { text, signature } : { text } };
  }
}

export class CallSegment extends Segment {
  readonly head: Pick<ToolCall, "id" | "name">;
  readonly #parse: (segment: CallSegment) => ToolCall;

  constructor(events: StreamEvent[], head: CallSegment["head"], parse: (segment: CallSegment) => ToolCall) {
    super(events, head.id);
    this.head = head;
    this.#parse = parse;
  }

  protected deltaEvent(delta: string): StreamEvent {
    return { type: "tool_call_delta", toolCall: this.head, delta };
  }

  protected end(): ContentPart {
    const toolCall = this.#parse(this);
    this.events.push({ type: "tool_call_end", toolCall });
    return { kind: "tool_call", toolCall };
  }
}
