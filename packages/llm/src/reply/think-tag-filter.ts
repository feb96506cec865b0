import { TextBuffer } from "../streaming/text-buffer.js";
import type { ReplyBuilder } from "./reply-builder.js";
import { checkedText } from "./segments.js";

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
const SENTENCE_GOES_ON = /^(?:[,;:)]|\.(?:\s|$)| \p{Ll})/u;
const SENTENCE_ENDED = /[.!?。] *$/;
/** Code fences, and the arguments of a call that is printed as markup. */
const CODE_BOUNDARY = /^[ \t]*(`{3,}(?![^`\n]*`)|~{3,})|<parameter=|<\/parameter>/gm;

/** The answer so far, as far as it says whether a tag that comes next is only quoted. */
class Surroundings {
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

/** Where the text outside the tags goes. */
export interface AnswerWriter {
  write(text: string): void;
  /** Passes on whatever is held back. */
  flush(): void;
}

/**
 * Separates the reasoning that a model writes between tags, such as `<think>`, from its answer.
 *
 * A chat template may have opened the block in the prompt, so that the reply has only the closing tag. Nothing shows
 * that beforehand: such reasoning streams as text, and is reasoning in the response.
 */
export class ThinkTagFilter {
  readonly #reply: ReplyBuilder;
  readonly #answer: AnswerWriter;
  #surroundings = new Surroundings();
  /** Text that may be the start of a tag, or white space that may come before the first. */
  #held = "";
  #lastCharacter = "";
  #block: { tags: TagPair; firstPart: number } | undefined;
  #hasThought = false;
  #hasAnswered = false;
  #skipsSpace = false;

  constructor(reply: ReplyBuilder, answer: AnswerWriter) {
    this.#reply = reply;
    this.#answer = answer;
  }

  write(delta: string | null | undefined): void {
    if (!delta) return;
    if (this.#held === "" && (this.#hasAnswered || this.#block) && !TAG_START.test(checkedText(delta))) {
      this.#pass(delta);
    } else {
      this.#held += checkedText(delta);
      this.#scan(false);
    }
  }

  /** Decides on what is held back, because no more text follows it. A block that is open stays reasoning. */
  flush(): void {
    this.#scan(true);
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
        if (isLast || !isLeading) this.#release(at);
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
      const isQuoted = /[`"']/.test(this.#lastCharacter) && after[0] === this.#lastCharacter && after[1] !== "`";
      if (tag !== this.#block.tags[1] || isQuoted) return false;
      this.#close(this.#block.tags, this.#block.firstPart);
      return true;
    }
    const tags = PAIRS.find((pair) => pair.includes(tag));
    const line = isLeading ? "" : this.#surroundings.proseLine();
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
    this.#surroundings = new Surroundings();
    this.#hasAnswered = false;
    this.#close(tags, 0);
    return true;
  }

  #open(tags: TagPair): void {
    this.#answer.flush();
    this.#reply.endRunning();
    this.#block = { tags, firstPart: this.#reply.partCount };
    this.#skipsSpace = true;
  }

  #close(tags: TagPair, firstPart: number): void {
    this.#reply.treatAsReasoning(firstPart, { tags });
    this.#block = undefined;
    this.#hasThought = true;
    this.#skipsSpace = this.#surroundings.proseLine() === "";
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
      const segment = this.#reply.running("reasoning");
      segment.state ??= { tags: this.#block.tags };
      segment.append(text);
      this.#lastCharacter = text.slice(-1);
    } else {
      this.#hasAnswered = true;
      this.#surroundings.add(text);
      this.#answer.write(text);
    }
  }
}
