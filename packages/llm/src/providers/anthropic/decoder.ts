import { StreamError } from "../../errors/errors.js";
import { asObject, type JsonObject, parseJson } from "../../model/json.js";
import type { FinishReason } from "../../model/response.js";
import { asCount, createUsage, type Usage } from "../../model/usage.js";
import type { Decoder } from "../../reply/read-reply.js";
import type { ReplyBuilder } from "../../reply/reply-builder.js";
import { CallSegment, ReasoningSegment, Segment } from "../../reply/segments.js";

type Block =
  | { type: "text"; text?: string; citations?: unknown[] | null }
  | { type: "thinking"; thinking?: string; signature?: string }
  | { type: "redacted_thinking"; data: string }
  | { type: "tool_use"; id: string; name: string; input?: JsonObject };

type Delta =
  | { type: "text_delta"; text: string }
  | { type: "thinking_delta"; thinking: string }
  | { type: "signature_delta"; signature: string }
  | { type: "input_json_delta"; partial_json: string };

type StopFields = { stop_reason?: string | null; stop_details?: { explanation?: string } | null };
type WireMessage = StopFields & { id?: string; model?: string; content?: Block[]; usage?: JsonObject };

type WireEvent =
  | { type: "message_start"; message: WireMessage }
  | { type: "content_block_start"; index: number; content_block: Block }
  | { type: "content_block_delta"; index: number; delta: Delta }
  | { type: "content_block_stop"; index: number }
  | { type: "message_delta"; delta: StopFields; usage?: JsonObject }
  | { type: "message_stop" | "ping" };

/** A block of a tool that the provider runs. It is kept whole, to be sent back. */
interface HostedBlock {
  raw: JsonObject;
  inputText: string;
}

const FINISH_REASONS = new Map<string, FinishReason["reason"]>([
  ["end_turn", "stop"],
  ["stop_sequence", "stop"],
  ["tool_use", "tool_calls"],
  ["max_tokens", "length"],
  ["model_context_window_exceeded", "length"],
  ["refusal", "content_filter"],
  ["schema_enforcement_failed", "error"],
  ["server_timeout", "error"],
]);

/** Reads the Messages API's events. */
export class AnthropicDecoder implements Decoder {
  readonly #reply: ReplyBuilder;
  readonly #blocks = new Map<number, Segment | HostedBlock | "text">();

  constructor(reply: ReplyBuilder) {
    this.#reply = reply;
  }

  event(event: WireEvent): void {
    switch (event.type) {
      case "content_block_delta":
        if (!this.#extend(event.index, event.delta)) this.#reply.addProviderEvent(event);
        break;
      case "content_block_start":
        if (!this.#open(event.index, event.content_block)) this.#reply.addProviderEvent(event);
        break;
      case "content_block_stop":
        this.#close(event.index);
        break;
      case "message_start":
        this.#start(event.message);
        break;
      case "message_delta":
        this.#end(event.delta, event.usage);
        break;
      case "message_stop":
        this.#reply.isComplete = true;
        break;
      case "ping":
        break;
      default:
        this.#reply.addProviderEvent(event);
    }
  }

  whole(message: WireMessage): void {
    if (!Array.isArray(message.content)) return;
    this.#start(message);
    this.#reply.isComplete = true;
  }

  #start(message: WireMessage): void {
    const reply = this.#reply;
    if (reply.hasStarted && message.id === reply.start().id && reply.partCount === 0) return;
    if (reply.hasStarted) throw new StreamError(`${reply.context.provider} began a second reply inside the first.`);
    reply.start(message.id, message.model);
    reply.raw = message;
    for (const [index, block] of (message.content ?? []).entries()) {
      this.#open(index, block);
      this.#close(index);
    }
    this.#end(message, message.usage);
  }

  /** Returns false for a block that has no unified events. */
  #open(index: number, block: Block): boolean {
    const reply = this.#reply;
    if (block.type === "text") {
      this.#blocks.set(index, "text");
      reply.text.write(block.text);
    } else if (block.type === "thinking") {
      const segment = this.#track(index, reply.openReasoning());
      segment.append(block.thinking);
      segment.signature = block.signature ?? "";
    } else if (block.type === "redacted_thinking") {
      reply.add({ kind: "redacted_thinking", thinking: { text: block.data, redacted: true } });
    } else if (block.type === "tool_use") {
      const segment = this.#track(index, reply.openCall(block.id, block.name));
      if (Object.keys(block.input ?? {}).length > 0) segment.append(JSON.stringify(block.input));
    } else {
      const { raw } = this.#track(index, { raw: { ...asObject(block) }, inputText: "" });
      reply.add({ kind: "provider", raw });
      return false;
    }
    return true;
  }

  #track<Open extends Segment | HostedBlock>(index: number, open: Open): Open {
    this.#blocks.set(index, open);
    return open;
  }

  /** Returns false for a delta that has no unified event. */
  #extend(index: number, delta: Delta): boolean {
    const block = this.#blocks.get(index);
    if (!block) throw new StreamError(`${this.#reply.context.provider} sent a piece of a block that it had not begun.`);
    if (block === "text") {
      if (delta.type !== "text_delta") return false;
      this.#reply.text.write(delta.text);
    } else if (!(block instanceof Segment)) {
      if (delta.type === "input_json_delta") block.inputText += delta.partial_json;
      return false;
    } else if (delta.type === "input_json_delta" && block instanceof CallSegment) block.append(delta.partial_json);
    else if (delta.type === "thinking_delta") block.append(delta.thinking);
    else if (delta.type === "signature_delta" && block instanceof ReasoningSegment) block.signature += delta.signature;
    else return false;
    return true;
  }

  #close(index: number): void {
    const block = this.#blocks.get(index);
    if (block === "text") this.#reply.text.closeBlock();
    else if (block instanceof Segment) block.close();
    else if (block?.inputText) block.raw.input = parseJson(block.inputText) ?? {};
  }

  #end(stop: StopFields, usage: JsonObject | undefined): void {
    const reply = this.#reply;
    const { stop_reason: raw, stop_details: details } = stop;
    if (raw) reply.finishReason = { reason: FINISH_REASONS.get(raw) ?? "other", raw };
    if (details?.explanation) reply.context.warn("refusal", details.explanation);
    if (usage) reply.count(usage, (counts) => this.#readUsage(counts));
    reply.raw = { ...reply.raw, ...stop, usage: reply.usage?.raw ?? {} };
  }

  #readUsage(counts: JsonObject): Usage {
    const cacheReadTokens = asCount(counts.cache_read_input_tokens);
    const cacheWriteTokens = asCount(counts.cache_creation_input_tokens);
    const outputTokens = asCount(counts.output_tokens) ?? 0;
    return createUsage({
      inputTokens: (asCount(counts.input_tokens) ?? 0) + (cacheReadTokens ?? 0) + (cacheWriteTokens ?? 0),
      outputTokens,
      reasoningTokens:
        asCount(asObject(counts.output_tokens_details).thinking_tokens) ?? this.#guessThinking(outputTokens),
      cacheReadTokens,
      cacheWriteTokens,
      raw: counts,
    });
  }

  /** Older models do not count their thinking apart, so it is estimated at four characters a token. */
  #guessThinking(outputTokens: number): number | undefined {
    const thoughts = [...this.#blocks.values()].filter((block) => block instanceof ReasoningSegment);
    const length = thoughts.reduce((sum, { text }) => sum + text.length, 0);
    return length === 0 ? undefined : Math.min(outputTokens, Math.ceil(length / 4));
  }
}
