import type { ToolDefinition } from "../model/request.js";
import { warn } from "../request/request-context.js";
import { parsePrintedCalls } from "./parse-printed-calls.js";
import type { ReplyBuilder } from "./reply-builder.js";

const TAG = /<tool_call>|<tools>|<function_call>|<function=|\[TOOL_CALLS\]|<\|python_tag\|>/;
const JSON_START = /(?:\[\s*)?\{\s*"(?:name|type|function|arguments)"/;
/** Where a call may begin: at a tag, or at JSON that starts a line. Either may be in a code fence. */
const OPENER = new RegExp(`(?:\`\`\`\\w*\\s*)?(?:${TAG.source})|^ *(?:\`\`\`\\w*\\s*)?${JSON_START.source}`, "gm");
/** The end of the text so far, if more text could make it an opener. */
const UNDECIDED =
  /(?:^ {0,16})?(?:`{1,3}\w{0,10}\s{0,16})?(?:<[\w|]{0,16}|\[\w{0,10}\s{0,16})?(?:\{\s{0,16}(?:"\w{0,10})?)?(?![\s\S])/;
const NEXT_OPENER = new RegExp(`(${OPENER.source})|${UNDECIDED.source}`, "gm");

/**
 * Recovers the tool calls that a model prints as text. Ordinary text streams through.
 * From where a call may begin, text is held until the reply ends, and then becomes either calls or text again.
 */
export class PrintedCallFilter {
  readonly #reply: ReplyBuilder;
  readonly #tools: readonly ToolDefinition[];
  /** Text that may be a call, or the start of one. */
  held = "";
  /** The held text starts with an opener. */
  #hasOpener = false;

  constructor(reply: ReplyBuilder, tools: readonly ToolDefinition[]) {
    this.#reply = reply;
    this.#tools = tools;
  }

  write(text: string): void {
    this.held += text;
    if (this.#hasOpener) return;
    // The character before says whether the held text starts a line.
    NEXT_OPENER.lastIndex = 1;
    const found = NEXT_OPENER.exec((this.#reply.lastCharacter || "\n") + this.held);
    this.#hasOpener = found?.[1] !== undefined;
    this.#release(found ? found.index - 1 : this.held.length);
  }

  flush(): void {
    this.#release(this.held.length);
    this.#hasOpener = false;
  }

  /** Nothing is recovered beside real calls, or from a reply that was cut off. */
  end(): void {
    const reply = this.#reply;
    const mayRecover = !reply.hasCalls && ["stop", "tool_calls"].includes(reply.finishReason?.reason ?? "");
    const tried = mayRecover && this.#hasOpener ? [...this.held.matchAll(OPENER)].slice(0, 20) : [];
    if (tried.some(({ index }) => this.#recoverAt(index))) return;
    if (!reply.hasCalls && TAG.test(this.held)) {
      warn(
        reply.context,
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
    warn(reply.context, "recovered_tool_call", "The model printed a tool call as text, and it was read as a call.");
    return true;
  }

  #release(length: number): void {
    if (length === 0) return;
    const text = this.held.slice(0, length);
    this.held = this.held.slice(length);
    this.#reply.currentText().append(text);
  }
}
