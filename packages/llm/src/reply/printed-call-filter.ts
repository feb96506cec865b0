import type { ToolDefinition } from "../model/request.js";
import { parsePrintedCalls } from "./parse-printed-calls.js";
import type { ReplyBuilder } from "./reply-builder.js";

const TAG = /<tool_call>|<tools>|<function_call>|<function=|\[TOOL_CALLS\]|<\|python_tag\|>/;
const JSON_START = /(?:\[\s*)?\{\s*"(?:name|type|function|arguments)"/;
/** Where a call may begin: at a tag, or at JSON that starts a line. Either may be in a code fence. */
export const CALL_OPENER = new RegExp(
  `(?:\`\`\`\\w*\\s*)?(?:${TAG.source})|^ *(?:\`\`\`\\w*\\s*)?${JSON_START.source}`,
  "gm",
);
/** The start of an opener, or nothing. */
export const PARTIAL_CALL_OPENER =
  /(?:^ {0,16})?(?:`{1,3}\w{0,10}\s{0,16})?(?:<[\w|]{0,16}|\[\w{0,10}\s{0,16})?(?:\{\s{0,16}(?:"\w{0,10})?)?/;

/**
 * Recovers the tool calls that a model prints as text. Ordinary text streams through.
 * From where a call may begin, text is held until the reply ends, and then becomes either calls or text again.
 */
export class PrintedCallFilter {
  readonly #reply: ReplyBuilder;
  readonly #tools: readonly ToolDefinition[];
  /** The text from an opener on. */
  held = "";

  constructor(reply: ReplyBuilder, tools: readonly ToolDefinition[]) {
    this.#reply = reply;
    this.#tools = tools;
  }

  write(text: string): void {
    const wasHolding = this.held !== "";
    this.held += text;
    if (wasHolding) return;
    // The character before says whether the text starts a line.
    const inContext = (this.#reply.current?.lastCharacter || "\n") + text;
    CALL_OPENER.lastIndex = 1;
    const opener = this.#tools.length > 0 && CALL_OPENER.exec(inContext);
    CALL_OPENER.lastIndex = 0;
    this.#release(opener ? opener.index - 1 : text.length);
  }

  /** Lets everything through as text. */
  flush(): void {
    this.#release(this.held.length);
  }

  /** Nothing is recovered beside real calls, or from a reply that was cut off. */
  end(): void {
    const reply = this.#reply;
    const mayRecover = !reply.hasCalls && ["stop", "tool_calls"].includes(reply.finishReason?.reason ?? "");
    const tried = mayRecover ? [...this.held.matchAll(CALL_OPENER)].slice(0, 20) : [];
    if (tried.some(({ index }) => this.#recoverAt(index))) return;
    if (!reply.hasCalls && TAG.test(this.held)) {
      reply.context.warn(
        "unreadable_tool_call",
        "The model printed what looks like a tool call, but it cannot be run.",
      );
    }
    this.flush();
  }

  #recoverAt(index: number): boolean {
    const reply = this.#reply;
    const text = this.held.slice(index);
    const { calls, rest } = parsePrintedCalls(text, this.#tools);
    // What is fenced or has no tag, and is followed by prose, is an example. A tagged call may be followed by words.
    const isCertain = rest === "" || (text.search(TAG) === 0 && !TAG.test(rest) && !/^[{["`]/.test(rest));
    if (calls.length === 0 || !isCertain) return false;
    this.#release(index);
    this.held = "";
    for (const call of calls) reply.openCall(undefined, call.name).append(JSON.stringify(call.arguments));
    this.held = rest;
    this.flush();
    reply.context.warn("recovered_tool_call", "The model printed a tool call as text, and it was read as a call.");
    return true;
  }

  #release(length: number): void {
    if (length === 0) return;
    const text = this.held.slice(0, length);
    this.held = this.held.slice(length);
    this.#reply.currentText().append(text);
  }
}
