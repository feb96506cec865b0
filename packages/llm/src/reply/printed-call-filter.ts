import type { ToolDefinition } from "../model/request.js";
import { offeredTools, warn } from "../request/request-context.js";
import { parsePrintedCalls } from "./parse-printed-calls.js";
import type { ReplyBuilder } from "./reply-builder.js";

const TAG = /<tool_call>|<tools>|<function_call>|<function=|\[TOOL_CALLS\]|<\|python_tag\|>/;
const JSON_START = /(?:\[\s*)?\{\s*"(?:name|type|function|arguments)"/;
/** Where a call may begin: at a tag, or at JSON that starts a line. Either may be in a code fence. */
const OPENER = new RegExp(`(?:\`\`\`\\w*\\s*)?(?:${TAG.source})|^ *(?:\`\`\`\\w*\\s*)?${JSON_START.source}`, "gm");
/** The end of the text so far, if more text could make it an opener. */
const UNDECIDED = /(?:^ *)?(?:`{1,3}\w*\s*)?(?:<[\w|]*|\[\w*\s*)?(?:\{\s*(?:"\w*)?)?(?![\s\S])/gm;
const LONGEST_UNDECIDED = 48;

/**
 * Stands between a decoder and its reply, for models that print their tool calls as text. Ordinary text streams through.
 * From where a call may begin, text is held until the reply ends, and then becomes either calls or text again.
 */
export class PrintedCallFilter {
  readonly #reply: ReplyBuilder;
  readonly #tools: readonly ToolDefinition[];
  /** The character before the held text, which says whether that starts a line. */
  #before = "\n";
  #held = "";
  #isHolding = false;

  constructor(reply: ReplyBuilder, isOn: boolean) {
    this.#reply = reply;
    this.#tools = isOn ? offeredTools(reply.call) : [];
  }

  get isHolding(): boolean {
    return this.#held !== "";
  }

  write(text: string): void {
    this.#held += text;
    if (this.#isHolding) return;
    if (this.#tools.length === 0) {
      this.flush();
      return;
    }
    const opener = this.#find(OPENER, 0);
    this.#isHolding = opener !== undefined;
    this.#release(opener ?? this.#find(UNDECIDED, this.#held.length - LONGEST_UNDECIDED) ?? this.#held.length);
  }

  /** Lets everything through as text. */
  flush(): void {
    this.#release(this.#held.length);
    this.#isHolding = false;
  }

  /** Call when the reply is complete. Nothing is recovered beside real calls, or from a reply that was cut off. */
  end(): void {
    const reply = this.#reply;
    const mayRecover = !reply.hasCalls && ["stop", "tool_calls"].includes(reply.finishReason?.reason ?? "");
    const tried = mayRecover && this.#isHolding ? [...this.#held.matchAll(OPENER)].slice(0, 20) : [];
    if (tried.some(({ index }) => this.#recoverAt(index))) return;
    if (this.#tools.length > 0 && !reply.hasCalls && TAG.test(this.#held)) {
      warn(reply.call, "unreadable_tool_call", "The model printed what looks like a tool call, but it cannot be run.");
    }
    this.flush();
  }

  #recoverAt(index: number): boolean {
    const reply = this.#reply;
    const text = this.#held.slice(index);
    const { calls, rest } = parsePrintedCalls(text, this.#tools);
    // What is fenced or has no tag, and is followed by prose, is an example. A tagged call may be followed by words.
    const isCertain = rest === "" || (text.search(TAG) === 0 && !TAG.test(rest) && !/^[{["`]/.test(rest));
    if (calls.length === 0 || !isCertain) return false;
    this.#release(index);
    for (const call of calls) reply.openCall(undefined, call.name).append(JSON.stringify(call.arguments));
    this.#held = rest;
    this.flush();
    warn(reply.call, "recovered_tool_call", "The model printed a tool call as text, and it was read as a call.");
    return true;
  }

  #find(pattern: RegExp, from: number): number | undefined {
    pattern.lastIndex = Math.max(from, 0) + 1;
    const found = pattern.exec(this.#before + this.#held);
    pattern.lastIndex = 0;
    return found ? found.index - 1 : undefined;
  }

  #release(length: number): void {
    if (length === 0) return;
    const text = this.#held.slice(0, length);
    this.#held = this.#held.slice(length);
    this.#before = text.slice(-1);
    this.#reply.running("text").append(text);
  }
}
