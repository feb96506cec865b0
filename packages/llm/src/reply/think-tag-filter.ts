import { TextBuffer } from "../streaming/text-buffer.js";
import type { ReplyBuilder, TextFilter } from "./reply-builder.js";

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
const TAGS = PAIRS.flat();
const TAG_START = /[<[◁]/;

/** How many characters after a tag show whether it is a word in a sentence. */
const LOOKAHEAD = 2;
const LONGEST_LEADING_SPACE = 100;
const SENTENCE_GOES_ON = /^(?:[,;:)]|\.(?:\s|$)| \p{Ll})/u;
const SENTENCE_ENDED = /[.!?。] *$/;
/** Code fences, and the arguments of a call that is printed as markup. */
const CODE_BOUNDARY = /^[ \t]*(`{3,}(?![^`\n]*`)|~{3,})|<parameter=|<\/parameter>/gm;

/** Follows the answer, to say whether a tag that comes next is inside code or a string. */
class QuoteTracker {
  #unread = new TextBuffer();
  /** What will end the open code block. */
  #fence: string | undefined;
  #line = "";
  #isQuoting = false;

  add(text: string): void {
    this.#unread.add(text);
  }

  /** The current line, or undefined within code or a string. Few replies have a tag, so only this reads the text. */
  proseLine(): string | undefined {
    const text = this.#unread.toString();
    this.#unread = new TextBuffer();
    for (const [mark, fence] of `${this.#line && "."}${text}`.matchAll(CODE_BOUNDARY)) {
      if (this.#fence === undefined) this.#fence = mark === "<parameter=" ? "</parameter>" : fence;
      else if ((fence ?? mark).startsWith(this.#fence)) this.#fence = undefined;
    }
    const lineStart = text.lastIndexOf("\n") + 1;
    const added = text.slice(lineStart);
    this.#line = lineStart > 0 ? added : (this.#line + added).slice(-200);
    const quotes = added.replace(/^\s*`{3,}|\\./g, "").match(/`+|"/g) ?? [];
    this.#isQuoting = (lineStart === 0 && this.#isQuoting) !== (quotes.length % 2 === 1);
    return this.#fence === undefined && !this.#isQuoting ? this.#line : undefined;
  }
}

/**
 * Separates the reasoning that a model writes between tags, such as `<think>`, from its answer.
 *
 * A chat template may have opened the block in the prompt, so that the reply has only the closing tag. Nothing shows
 * that beforehand: such reasoning streams as text, and is reasoning in the response.
 */
export class ThinkTagFilter implements TextFilter {
  readonly #reply: ReplyBuilder;
  readonly #answer: TextFilter;
  #quotes = new QuoteTracker();
  /** Text that may be the start of a tag, or white space that may come before the first. */
  #held = "";
  #lastThought = "";
  #block: { tags: TagPair; firstPart: number } | undefined;
  #hasThought = false;
  #hasAnswered = false;
  #skipsSpace = false;

  constructor(reply: ReplyBuilder, answer: TextFilter) {
    this.#reply = reply;
    this.#answer = answer;
  }

  write(text: string): void {
    if (this.#held === "" && (this.#hasAnswered || this.#block) && !TAG_START.test(text)) {
      this.#pass(text);
    } else {
      this.#held += text;
      this.#scan(false);
    }
  }

  flush(): void {
    this.#scan(true);
    this.#answer.flush();
  }

  /** A block that is still open stays reasoning. */
  end(): void {
    this.#scan(true);
    this.#answer.end();
  }

  #scan(isLast: boolean): void {
    for (let from = 0; ; ) {
      const found = this.#held.slice(from).search(TAG_START);
      const at = found < 0 ? this.#held.length : from + found;
      const rest = this.#held.slice(at, at + 32);
      const tag = TAGS.find((each) => rest.startsWith(each));
      const isUndecided = tag ? rest.length < tag.length + LOOKAHEAD : TAGS.some((each) => each.startsWith(rest));
      const isLeading = !this.#hasAnswered && !this.#block && this.#held.slice(0, at).trim() === "";
      if (rest === "" || (isUndecided && !isLast)) {
        if (isLast || !isLeading || at > LONGEST_LEADING_SPACE) this.#release(at);
        return;
      }
      from = at + 1;
      if (!tag) continue;
      if (!isLeading) this.#release(at);
      const length = (isLeading ? at : 0) + tag.length;
      if (this.#takeTag(tag, rest.slice(tag.length), isLeading)) this.#held = this.#held.slice(length);
      else this.#release(length);
      from = 0;
    }
  }

  /** Opens or closes a block, unless the tag is only quoted. */
  #takeTag(tag: string, after: string, isLeading: boolean): boolean {
    if (this.#block) {
      const isQuoted = /^(?:["']|`(?!`))/.test(after) && this.#lastThought.endsWith(after.charAt(0));
      if (tag !== this.#block.tags[1] || isQuoted) return false;
      this.#close(this.#block.tags, this.#block.firstPart);
      return true;
    }
    const tags = PAIRS.find((pair) => pair.includes(tag));
    const line = isLeading ? "" : this.#quotes.proseLine();
    if (!tags || line === undefined || SENTENCE_GOES_ON.test(after)) return false;
    if (tags === LEADING_ONLY && !isLeading) return false;
    const standsApart = line === "" || SENTENCE_ENDED.test(line);
    if (tag === tags[0]) {
      if (standsApart) this.#open(tags);
      return standsApart;
    }
    const endsThought = standsApart || /[^\s'(“‘]$/.test(line);
    if (this.#hasThought || !endsThought || line.lastIndexOf(tags[0]) > 0) return false;
    this.#answer.flush();
    this.#quotes = new QuoteTracker();
    this.#hasAnswered = false;
    this.#close(tags, 0);
    return true;
  }

  #open(tags: TagPair): void {
    this.#answer.flush();
    this.#reply.closeCurrent();
    this.#block = { tags, firstPart: this.#reply.partCount };
    this.#skipsSpace = true;
  }

  #close(tags: TagPair, firstPart: number): void {
    this.#reply.treatAsReasoning(firstPart, { tags });
    this.#block = undefined;
    this.#hasThought = true;
    this.#skipsSpace = this.#quotes.proseLine() === "";
  }

  #release(length: number): void {
    const text = this.#held.slice(0, length);
    this.#held = this.#held.slice(length);
    this.#pass(text);
  }

  #pass(given: string): void {
    const text = this.#skipsSpace ? given.trimStart() : given;
    if (text === "") return;
    this.#skipsSpace = false;
    if (this.#block) {
      const segment = this.#reply.currentReasoning();
      segment.state ??= { tags: this.#block.tags };
      segment.append(text);
      this.#lastThought = text;
    } else {
      this.#hasAnswered = true;
      this.#quotes.add(text);
      this.#answer.write(text);
    }
  }
}
