import { costOf, getModelInfo } from "../catalog/catalog.js";
import type { ContentPart, ToolCall } from "../model/content.js";
import { newToolCallId, parseToolCall, storedToolCall } from "../model/content.js";
import { asString, type JsonObject, withoutUndefined } from "../model/json.js";
import { createResponse, type FinishReason, type RateLimitInfo } from "../model/response.js";
import { createUsage, type Usage } from "../model/usage.js";
import { type Call, warn } from "../request/request-context.js";
import { dropFillerNullsIn } from "../schema/drop-filler-nulls.js";
import { finishEvent, type StreamEvent } from "../streaming/stream-event.js";
import { CallSegment, ReasoningSegment, Segment, TextSegment } from "./segments.js";

/** What a decoder writes to. It turns a provider's reply into events and, at the end, into a response. */
export class ReplyBuilder {
  /** Events that have not been handed on yet. */
  readonly events: StreamEvent[] = [];
  readonly call: Call;
  usage: Usage | undefined;
  /** The cost, where the provider states it. */
  statedCostUsd: number | undefined;
  /** Set when the provider says why it stopped. */
  finishReason: FinishReason | undefined;
  /** Set at the protocol's closing event, after which nothing is read. */
  isComplete = false;
  raw: JsonObject | undefined;
  #head: { id: string; model: string } | undefined;
  readonly #pieces: (Segment | ContentPart)[] = [];
  readonly #callIds = new Set<string>();
  #running: Segment | undefined;

  constructor(call: Call) {
    this.call = call;
  }

  get hasStarted(): boolean {
    return this.#head !== undefined;
  }

  get hasCalls(): boolean {
    return this.#callIds.size > 0;
  }

  get hasText(): boolean {
    return this.#pieces.some((piece) => piece instanceof TextSegment);
  }

  get partCount(): number {
    return this.#pieces.length;
  }

  get costUsd(): number | undefined {
    if (this.statedCostUsd !== undefined || !this.usage?.totalTokens) return this.statedCostUsd;
    const { provider, info } = this.call;
    return costOf(this.usage, getModelInfo(this.#head?.model ?? "", info?.provider ?? provider) ?? info);
  }

  /** Only the first call counts. Anything that adds content makes that call if the decoder has not. */
  start(id?: string, model?: string): { id: string; model: string } {
    if (this.#head) return this.#head;
    const { provider, warnings } = this.call;
    this.#head = { id: asString(id) || crypto.randomUUID(), model: asString(model) || this.call.model };
    this.events.unshift({ type: "stream_start", ...this.#head, provider, warnings: [...warnings] });
    return this.#head;
  }

  openText(): TextSegment {
    return this.#open((id) => new TextSegment(this.events, id));
  }

  openReasoning(): ReasoningSegment {
    return this.#open((id) => new ReasoningSegment(this.events, id));
  }

  /** A call gets an id of our own if its own is missing or repeated. */
  openCall(givenId: string | null | undefined, name: string): CallSegment {
    const id = typeof givenId === "string" && givenId && !this.#callIds.has(givenId) ? givenId : newToolCallId();
    this.#callIds.add(id);
    const head = { id, name: asString(name) ?? "" };
    return this.#open(() => new CallSegment(this.events, head, (segment) => this.#parseCall(segment)));
  }

  /** For protocols without blocks: the segment that this kind of text goes on in. Any other segment ends it. */
  running(kind: "text" | "reasoning"): Segment {
    const running = this.#running;
    if (running && running instanceof TextSegment === (kind === "text")) return running;
    const opened = kind === "text" ? this.openText() : this.openReasoning();
    this.#running = opened;
    return opened;
  }

  endRunning(): void {
    this.#running?.close();
    this.#running = undefined;
  }

  /** Adds a part that comes whole and has no events of its own. */
  add(part: ContentPart): void {
    this.#open(() => part);
  }

  /** The parts from `first` on prove to be inside a block of reasoning: their text is no answer, and their calls are drafts. */
  treatAsReasoning(first: number, data: JsonObject): void {
    this.endRunning();
    const { provider, model } = this.call;
    for (const [index, piece] of this.#pieces.entries()) {
      if (index < first) continue;
      if (piece instanceof CallSegment) this.#callIds.delete(piece.head.id);
      else if (!(piece instanceof TextSegment)) continue;
      const text = piece instanceof CallSegment ? `${piece.head.name}(${piece.text})` : piece.text;
      this.#pieces[index] = { kind: "thinking", thinking: { text }, providerState: { provider, model, data } };
    }
  }

  /** Hands on an event that has no place in the unified model. */
  passOn(raw: unknown): void {
    this.events.push({ type: "provider_event", raw });
  }

  /** Ends whatever is open, and adds the finish event. */
  finish(given: FinishReason, rateLimit: RateLimitInfo | undefined): void {
    const head = this.start();
    const parts = this.#pieces.flatMap((piece) => this.#partOf(piece));
    // The calls are believed over the reason: servers report calls that never came, and a plain stop after calls.
    const isNatural = given.reason === "stop" || given.reason === "tool_calls";
    const reason = isNatural ? (this.hasCalls ? "tool_calls" : "stop") : given.reason;
    if (!this.usage?.totalTokens) {
      warn(this.call, "no_usage", `${this.call.provider} did not say how many tokens were used.`);
    }
    const content = parts.map((part) =>
      part.kind === "tool_call" ? { ...part, toolCall: storedToolCall(part.toolCall) } : part,
    );
    const response = createResponse({
      ...head,
      provider: this.call.provider,
      message: { role: "assistant", content },
      finishReason: withoutUndefined({ reason, raw: asString(given.raw) }),
      usage: this.usage ?? createUsage(),
      costUsd: this.costUsd,
      warnings: this.call.warnings,
      rateLimit,
      raw: this.raw,
    });
    const toolCalls = parts.flatMap((part) => (part.kind === "tool_call" ? [part.toolCall] : []));
    this.events.push(finishEvent({ ...response, toolCalls }));
  }

  #open<Piece extends Segment | ContentPart>(create: (id: string) => Piece): Piece {
    const { id } = this.start();
    this.endRunning();
    const piece = create(`${id}:${this.#pieces.length}`);
    this.#pieces.push(piece);
    return piece;
  }

  #parseCall({ head, text }: CallSegment): ToolCall {
    const toolCall = parseToolCall(head.id, head.name, text);
    const schema = this.call.tools.find((tool) => tool.strict && tool.name === head.name)?.parameters;
    return schema ? { ...toolCall, arguments: dropFillerNullsIn(toolCall.arguments, [schema], schema) } : toolCall;
  }

  /** The finished part, marked with the model that made it. Plain text needs no mark, and empty text is no part. */
  #partOf(piece: Segment | ContentPart): ContentPart[] {
    const part = piece instanceof Segment ? piece.close() : piece;
    const data = piece instanceof Segment ? piece.state : undefined;
    if (part.kind === "text" && !data) return part.text === "" ? [] : [part];
    const { provider, model } = this.call;
    return [{ providerState: withoutUndefined({ provider, model, data: data && withoutUndefined(data) }), ...part }];
  }
}
