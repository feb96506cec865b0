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
const ANY_TAG = PAIRS.flat()
  .join("\n")
  .replace(/[|[\]]/g, "\\$&")
  .replaceAll("\n", "|");
/** A tag with the two characters after it, which show whether it is a word in a sentence; or what may yet become a tag. */
const NEXT_TAG = new RegExp(
  `(${ANY_TAG})(.{0,2})|(?:<(?:\\|channel>)?[\\w/:|]{0,20}|\\[/?[A-Z]{0,5}|◁/?\\w{0,5})$`,
  "s",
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
  #quotes = new QuoteTracker();
  /** Text that may be the start of a tag, or white space that may come before the first. */
  #held = "";
  #block: { tags: TagPair; firstPart: number } | undefined;
  #hasThought = false;
  #hasAnswered = false;
  #skipsSpace = false;

  constructor(reply: ReplyBuilder) {
    this.#reply = reply;
  }

  /** Text without the start of a tag would go where the last text went. */
  get isIdle(): boolean {
    return this.#held === "" && !this.#skipsSpace;
  }

  /** With `isLast`, nothing is held back, because no more text follows. */
  write(delta: string, isLast = false): void {
    let text = this.#held + delta;
    for (;;) {
      const found = NEXT_TAG.exec(text);
      const tag = found?.[1];
      const after = found?.[2] ?? "";
      const before = text.slice(0, found?.index);
      const isLeading = !this.#hasAnswered && !this.#block && LEADING_SPACE.test(before);
      if (!tag || (after.length < 2 && !isLast)) {
        const decided = isLast ? text : isLeading ? "" : before;
        this.#held = text.slice(decided.length);
        this.#pass(decided);
        return;
      }
      if (!isLeading) this.#pass(before);
      const isTaken = this.#block ? this.#closeBlock(this.#block, tag, after) : this.#takeTag(tag, after, isLeading);
      if (!isTaken) this.#pass(isLeading ? before + tag : tag);
      text = text.slice(before.length + tag.length);
    }
  }

  #closeBlock({ tags, firstPart }: { tags: TagPair; firstPart: number }, tag: string, after: string): boolean {
    const isQuoted = /^(?:["']|`(?!`))/.test(after) && this.#reply.lastCharacter === after[0];
    if (tag !== tags[1] || isQuoted) return false;
    this.#reply.treatAsReasoning(firstPart, { tags });
    this.#block = undefined;
    this.#hasThought = true;
    this.#skipsSpace = this.#quotes.proseLine(this.#reply.answer) === "";
    return true;
  }

  /** Opens a block, or closes one that the template opened. Returns false if the tag is only quoted. */
  #takeTag(tag: string, after: string, isLeading: boolean): boolean {
    const reply = this.#reply;
    const tags = PAIRS.find((pair) => pair.includes(tag));
    if (!tags || SENTENCE_GOES_ON.test(after) || (tags === LEADING_ONLY && !isLeading)) return false;
    const line = this.#quotes.proseLine(reply.answer);
    if (line === undefined) return false;
    const standsApart = line === "" || SENTENCE_ENDED.test(line);
    if (tag === tags[0]) {
      if (!standsApart) return false;
      reply.closeAnswer();
      this.#block = { tags, firstPart: reply.partCount };
      this.#skipsSpace = true;
      return true;
    }
    const endsThought = standsApart || /[^\s'(“‘]$/.test(line);
    if (this.#hasThought || !endsThought || line.lastIndexOf(tags[0]) > 0) return false;
    reply.closeAnswer();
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
      this.#reply.writeAnswer(text);
    }
  }
}
