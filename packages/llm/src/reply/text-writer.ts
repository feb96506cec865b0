import type { JsonObject } from "../model/json.js";
import type { ToolDefinition } from "../model/request.js";
import { CALL_OPENER, PARTIAL_CALL_OPENER, PrintedCallFilter } from "./printed-call-filter.js";
import type { ReplyBuilder } from "./reply-builder.js";
import { checkedText, type Segment } from "./segments.js";
import { PARTIAL_THINK_TAG, THINK_TAG, ThinkTagFilter } from "./think-tag-filter.js";

/** `hint` is a quick test that text may have markup, `partial` finds what more text may make markup, and `any` either. */
function markupPatterns(hint: RegExp, whole: RegExp[], partial: RegExp[]) {
  const union = (patterns: RegExp[]): string => patterns.map(({ source }) => source).join("|");
  const unfinished = `(?:${union(partial)})(?![^])`;
  return { hint, partial: new RegExp(unfinished, "m"), any: new RegExp(`(${union(whole)})|${unfinished}`, "m") };
}

const TAGS = markupPatterns(/[<[◁]/, [THINK_TAG], [PARTIAL_THINK_TAG]);
const TAGS_AND_CALLS = markupPatterns(/[<[◁{`]| $/, [THINK_TAG, CALL_OPENER], [PARTIAL_THINK_TAG, PARTIAL_CALL_OPENER]);

/**
 * Takes a model's text into a reply. Models write markup into it: reasoning between think tags, and printed tool
 * calls. Text that may be the start of markup is held back, so the filters that read markup never get half of it.
 */
export class TextWriter {
  readonly #reply: ReplyBuilder;
  readonly #thinkTags: ThinkTagFilter;
  readonly #calls: PrintedCallFilter;
  readonly #markup: typeof TAGS;
  #held = "";
  /** Where the filters would put text that has no markup, as long as it is the reply's current segment. */
  #target: Segment | undefined;

  /** `printableTools` are those whose printed calls are read. */
  constructor(reply: ReplyBuilder, printableTools: readonly ToolDefinition[]) {
    this.#reply = reply;
    this.#calls = new PrintedCallFilter(reply, printableTools);
    this.#thinkTags = new ThinkTagFilter(reply, this.#calls);
    this.#markup = printableTools.length > 0 ? TAGS_AND_CALLS : TAGS;
  }

  get hasAnswer(): boolean {
    return this.#reply.answer !== "" || this.#calls.held !== "";
  }

  write(delta: string | null | undefined): void {
    if (!delta) return;
    const target = this.#target === this.#reply.current ? this.#target : undefined;
    if (target && this.#held === "" && !this.#markup.hint.test(delta)) target.append(delta);
    else this.#scan(this.#held + checkedText(delta), target);
  }

  /** Ends a block of text, because the provider says so or a call follows. `state` is what it will need back with it. */
  closeBlock(state?: JsonObject): void {
    this.#filter(this.#held, "", true);
    this.#calls.flush();
    this.#reply.closeText(state);
  }

  /** Says that no more text will come. Call it once the finish reason is known. */
  end(): void {
    this.#filter(this.#held, "", true);
    this.#calls.end();
  }

  #scan(text: string, target: Segment | undefined): void {
    const found = this.#markup.any.exec(text);
    const isPlain = found?.[1] === undefined;
    const end = (isPlain ? found : this.#markup.partial.exec(text))?.index ?? text.length;
    this.#held = text.slice(end);
    if (target && isPlain) target.append(text.slice(0, end));
    else if (end > 0) this.#filter(text.slice(0, end), this.#held, false);
  }

  #filter(text: string, held: string, isLast: boolean): void {
    this.#held = held;
    this.#thinkTags.write(text, held, isLast);
    const isIdle = !isLast && this.#calls.held === "" && this.#thinkTags.isIdle;
    this.#target = isIdle ? this.#reply.current : undefined;
  }
}
