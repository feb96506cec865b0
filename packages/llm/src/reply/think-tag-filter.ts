import type { PrintedCallFilter } from "./printed-call-filter.js";
import type { ReplyBuilder } from "./reply-builder.js";

type TagPair = readonly [open: string, close: string];

/** Also an everyday XML element, so it counts only as the first thing in a reply. */
const LEADING_ONLY: TagPair = ["<reasoning>", "</reasoning>"];

const PAIRS: readonly TagPair[] = [
  ["<think>", "</think>"],
  ["<thinking>", "</thinking>"],
  ["<thought>", "</thought>"],
  ["<seed:think>", "</seed:think>"],
  ["<mm:think>", "</mm:think>"],
  ["[THINK]", "[/THINK]"],
  ["◁think▷", "◁/think▷"],
  ["<|START_THINKING|>", "<|END_THINKING|>"],
  ["<|begin_of_thought|>", "<|end_of_thought|>"],
  ["<|channel>thought", "<channel|>"],
  LEADING_ONLY,
];
export const THINK_TAG = new RegExp(
  PAIRS.flat()
    .map((tag) => tag.replace(/[|[\]]/g, "\\$&"))
    .join("|"),
  "g",
);
/** The start of a tag; or a tag without the two characters after it, which show whether it is a word in a sentence. */
export const PARTIAL_THINK_TAG = new RegExp(
  `(?:${THINK_TAG.source})[^]?|<(?:\\|channel>)?[\\w/:|]{0,20}|\\[/?[A-Z]{0,5}|◁/?\\w{0,5}`,
);

const SENTENCE_GOES_ON = /^(?:[,;:)]|\.(?:\s|$)| \p{Ll})/u;
const SENTENCE_ENDED = /[.!?。] *$/;
const LEADING_SPACE = /^\s{0,100}$/;
/** Code fences, and the arguments of a call that is printed as markup. */
const CODE_BOUNDARY = /^[ \t]*(`{3,}(?![^`\n]*`)|~{3,})|<parameter=|<\/parameter>/gm;

/** Says whether a tag at the end of the answer is inside code or a string. It reads each stretch of the answer once. */
class QuoteTracker {
  #readLength = 0;
  /** What will end the open code block. */
  #fence: string | undefined;
  #line = "";
  #isQuoting = false;

  /** The end of the answer's last line, or undefined within code or a string. */
  proseLine(answer: string): string | undefined {
    const text = answer.slice(this.#readLength);
    this.#readLength = answer.length;
    for (const [mark, fence] of `${this.#line && "."}${text}`.matchAll(CODE_BOUNDARY)) {
      if (this.#fence === undefined) this.#fence = mark === "<parameter=" ? "</parameter>" : fence;
      else if ((fence ?? mark).startsWith(this.#fence)) this.#fence = undefined;
    }
    const lineStart = text.lastIndexOf("\n") + 1;
    const added = text.slice(lineStart);
    this.#line = (lineStart > 0 ? added : this.#line + added).slice(-200);
    const quotes = added.replace(/^\s*`{3,}|\\./g, "").match(/`+|"/g) ?? [];
    this.#isQuoting = (lineStart === 0 && this.#isQuoting) !== (quotes.length % 2 === 1);
    return this.#fence === undefined && !this.#isQuoting ? this.#line : undefined;
  }
}

/**
 * Separates the reasoning that a model writes between tags, such as `<think>`, from its answer. A block that is never
 * closed stays reasoning.
 *
 * A chat template may have opened the block in the prompt, so that the reply has only the closing tag. Nothing shows
 * that beforehand: such reasoning streams as text, and is reasoning in the response.
 */
export class ThinkTagFilter {
  readonly #reply: ReplyBuilder;
  readonly #answer: PrintedCallFilter;
  #quotes = new QuoteTracker();
  /** White space at the start, which is dropped if a tag follows. */
  #leadingSpace = "";
  #block: { tags: TagPair; firstPart: number } | undefined;
  #hasThought = false;
  #hasAnswered = false;
  #skipsSpace = false;

  constructor(reply: ReplyBuilder, answer: PrintedCallFilter) {
    this.#reply = reply;
    this.#answer = answer;
  }

  /** Text without a tag would go where the last text went. */
  get isIdle(): boolean {
    return this.#leadingSpace === "" && !this.#skipsSpace;
  }

  /** `next` is what is known to follow the text. With `isLast`, nothing is held back. */
  write(given: string, next: string, isLast: boolean): void {
    const text = this.#leadingSpace + given;
    const isLeading = (space: string): boolean => !this.#hasAnswered && !this.#block && LEADING_SPACE.test(space);
    let from = 0;
    for (const { 0: tag, index } of text.matchAll(THINK_TAG)) {
      const before = text.slice(from, index);
      const isFirst = isLeading(before);
      from = index + tag.length;
      const after = text.slice(from, from + 2) + next;
      if (!isFirst) this.#pass(before);
      const isTaken = this.#block ? this.#closeBlock(this.#block, tag, after) : this.#takeTag(tag, after, isFirst);
      if (!isTaken) this.#pass(isFirst ? before + tag : tag);
    }
    const rest = text.slice(from);
    this.#leadingSpace = !isLast && isLeading(rest) ? rest : "";
    if (this.#leadingSpace === "") this.#pass(rest);
  }

  #proseLine(): string | undefined {
    return this.#quotes.proseLine(this.#reply.answer + this.#answer.held);
  }

  #closeBlock({ tags, firstPart }: { tags: TagPair; firstPart: number }, tag: string, after: string): boolean {
    const isQuoted = /^["'`](?![\w`])/.test(after) && this.#reply.current?.lastCharacter === after[0];
    if (tag !== tags[1] || isQuoted) return false;
    this.#reply.treatAsReasoning(firstPart, { tags });
    this.#block = undefined;
    this.#hasThought = true;
    this.#skipsSpace = this.#proseLine() === "";
    return true;
  }

  /** Opens a block, or closes one that the template opened. Returns false if the tag is only quoted. */
  #takeTag(tag: string, after: string, isLeading: boolean): boolean {
    const reply = this.#reply;
    const tags = PAIRS.find((pair) => pair.includes(tag));
    if (!tags || SENTENCE_GOES_ON.test(after) || (tags === LEADING_ONLY && !isLeading)) return false;
    const line = this.#proseLine();
    if (line === undefined) return false;
    const startsLine = /^ {0,3}$/.test(line);
    const standsApart = startsLine || SENTENCE_ENDED.test(line);
    if (tag === tags[0]) {
      if (!standsApart) return false;
      this.#answer.flush();
      reply.closeCurrent();
      this.#block = { tags, firstPart: reply.partCount };
      this.#skipsSpace = true;
      return true;
    }
    // After a first block the template is out of the question, so only a tag on a line of its own is believed.
    const endsThought = this.#hasThought ? startsLine && /^\n./s.test(after) : standsApart || /[^\s'(“‘]$/.test(line);
    if (!endsThought || line.lastIndexOf(tags[0]) > 0) return false;
    this.#answer.flush();
    this.#quotes = new QuoteTracker();
    this.#hasAnswered = false;
    return this.#closeBlock({ tags, firstPart: 0 }, tag, "");
  }

  #pass(given: string): void {
    const text = this.#skipsSpace ? given.trimStart() : given;
    if (text === "") return;
    this.#skipsSpace = false;
    if (this.#block) {
      const segment = this.#reply.currentReasoning();
      segment.state ??= { tags: this.#block.tags };
      segment.append(text);
    } else {
      this.#hasAnswered = true;
      this.#answer.write(text);
    }
  }
}
