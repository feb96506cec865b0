import type { Question, QuestionOption } from "@attractor/pipeline";
import { describeOption, unansweredQuestions } from "@attractor/pipeline/internal";
import { askerOf } from "@attractor/pipeline/internal/fold";
import { type Draft, draftOf, edit } from "../input/draft.js";
import { viewDraft } from "../input/draft-layout.js";
import type { Key } from "../input/keys.js";
import type { Frame } from "../terminal/screen.js";
import { formatDuration } from "../text/format.js";
import { harmless, harmlessOutput } from "../text/harmless.js";
import { hang, wrap } from "../text/width.js";
import { oneLine, rule } from "./labels.js";
import type { Hint, Page, PageHost } from "./page.js";
import { Scroll, stepOf } from "./scrolling.js";

const DRAFT_ROWS = 5;

/** A question below all its details. No choice is picked at first, and only Enter sends one. */
export class QuestionPage implements Page {
  readonly #host: PageHost;
  readonly #runId: string;
  readonly #question: Question;
  readonly #scroll = new Scroll("top");
  #open: readonly Question[] = [];
  #picked = -1;
  #draft: Draft = draftOf("");
  #laidOut: { readonly width: number; readonly rows: readonly string[] } | undefined;

  constructor(host: PageHost, runId: string, question: Question) {
    this.#host = host;
    this.#runId = runId;
    this.#question = question;
  }

  get hints(): Hint[] {
    const reads = this.#isFreeform || !this.#scroll.isAtEnd;
    const hints: (Hint | false)[] = [
      (this.#isFreeform || this.#picked >= 0) && ["enter", "send"],
      this.#isFreeform && ["ctrl+j", "new line"],
      ["↑↓", reads && this.#picked < 0 ? "scroll" : "choose"],
      this.#scroll.place !== "" && ["pgup/pgdn", "page"],
      this.#open.length > 1 && ["tab", "next question"],
      ["esc", "back"],
    ];
    return hints.filter((hint) => !!hint);
  }

  async load(): Promise<void> {
    this.#open = unansweredQuestions(await this.#host.runs.read(this.#runId));
    // What is being typed would otherwise go to the page below, as commands.
    if (this.#index < 0) this.#host.say("yellow", "This question was answered elsewhere, or is no longer asked.");
  }

  draw(height: number): Frame {
    const { canvas } = this.#host;
    const { paint, width } = canvas;
    const count = this.#open.length > 1 && this.#index >= 0 ? `  ${this.#index + 1} of ${this.#open.length}` : "";
    const title = `${paint("yellow", "?")} ${paint("bold", oneLine(askerOf(this.#question)))}${paint("dim", count)}`;
    const draft = this.#isFreeform
      ? viewDraft(this.#draft, Math.max(1, width - 2), Math.max(1, Math.min(DRAFT_ROWS, height - 4)))
      : undefined;
    const text = [...this.#textRows(), ...this.#choiceRows().flat()];
    const body = this.#scroll.view(text, height - 2 - (draft?.rows.length ?? 0));
    const rows = [title, rule(this.#scroll.place, canvas), ...body];
    if (!draft) return { rows };
    return {
      rows: [...rows, ...draft.rows.map((row, index) => (index === 0 ? paint("cyan", "❯ ") : "  ") + row)],
      cursor: { row: rows.length + draft.cursor.row, column: 2 + draft.cursor.column },
    };
  }

  async press(key: Key): Promise<void> {
    if (key.name === "escape") this.#host.close(this);
    else if (key.name === "tab" && !key.pasted) await this.#showNext();
    else if (!this.#isFreeform) this.#choose(key);
    else if (key.name === "enter") this.#send(this.#draft.text);
    else if (["up", "down", "pageup", "pagedown"].includes(key.name)) this.#move(key);
    else this.#draft = edit(this.#draft, key);
  }

  get #isFreeform(): boolean {
    return this.#question.type === "freeform";
  }

  get #index(): number {
    return this.#open.findIndex(({ id }) => id === this.#question.id);
  }

  #choose(key: Key): void {
    const { options } = this.#question;
    const picked = options[this.#picked];
    const keyed = options.flatMap((option, index) => (isSame(option.key, key.text) ? [index] : []));
    const lettered = keyed.find((index) => index > this.#picked) ?? keyed[0];
    const isStray = key.text !== undefined && lettered === undefined && stepOf(key, 1) === undefined;
    if (key.pasted || isStray) this.#host.lock();
    if (this.#host.isLocked) {
      this.#picked = -1;
      this.#move(key);
    } else if (lettered !== undefined) this.#pick(lettered);
    else if (key.name === "enter" && picked) this.#send(nameOf(picked, options));
    else if (key.name === "up" && picked) this.#pick(this.#picked - 1);
    else if (key.name === "down" && (picked || this.#scroll.isAtEnd)) this.#pick(this.#picked + 1);
    else this.#move(key);
  }

  #pick(index: number): void {
    const choices = this.#choiceRows();
    this.#picked = Math.min(index, choices.length - 1);
    if (this.#picked < 0) return;
    this.#scroll.move(Infinity);
    this.#scroll.reveal(this.#textRows().length + choices.slice(0, this.#picked).flat().length);
  }

  /** A choice that may be out of view is not left for Enter to send. */
  #move(key: Key): void {
    const step = stepOf(key, this.#scroll.height);
    if (step === undefined) return;
    this.#scroll.move(step);
    this.#picked = -1;
  }

  async #showNext(): Promise<void> {
    const next = this.#open[(this.#index + 1) % this.#open.length];
    if (!next || next.id === this.#question.id) return;
    this.#host.close(this);
    await this.#host.open(new QuestionPage(this.#host, this.#runId, next));
  }

  #send(value: string): void {
    const host = this.#host;
    const { id } = this.#question;
    host.attempt(async () => {
      await host.runs.answer(this.#runId, { value, question: id });
      host.remindOf(this.#runId);
      host.close(this);
      host.say("green", `Answered ${askerOf(this.#question)}.`);
    });
  }

  /** Details that are to be approved keep every character, even those of an escape sequence. */
  #textRows(): readonly string[] {
    const { paint, width } = this.#host.canvas;
    if (this.#laidOut?.width === width) return this.#laidOut.rows;
    const { details, wholeDetails, text, timeoutMs, default: usual } = this.#question;
    const margin = paint("dim", "│ ");
    const quoted = details ? (wholeDetails ? harmless : harmlessOutput)(details).trimEnd().split("\n") : [];
    const limit = timeoutMs && `It waits for ${formatDuration(timeoutMs)}${usual ? `, and then takes ${usual}` : ""}.`;
    const rows = [
      ...quoted.flatMap((line) => hang(margin, line, width, { hang: paint("dim", "┊ ") })),
      ...(details ? [""] : []),
      ...harmless(text)
        .split("\n")
        .flatMap((line) => wrap(paint("bold", line), width)),
      ...(limit ? wrap(paint("dim", oneLine(limit)), width) : []),
    ];
    this.#laidOut = { width, rows };
    return rows;
  }

  #choiceRows(): string[][] {
    const { paint, width } = this.#host.canvas;
    return (this.#isFreeform ? [] : this.#question.options).map((option, index) => {
      const label = oneLine(describeOption(option));
      return index === this.#picked ? hang(paint("cyan", "❯ "), paint("cyan", label), width) : hang("  ", label, width);
    });
  }
}

function isSame(key: string, other: string | undefined): boolean {
  return key.toLowerCase() === other?.toLowerCase();
}

/** Choices may share a key, as "[A] Approve" and "[A] Abort" do, and even a label. */
function nameOf(option: QuestionOption, options: readonly QuestionOption[]): string {
  const others = options.filter((other) => other !== option);
  if (!others.some(({ key }) => isSame(key, option.key))) return option.key;
  return others.some(({ label }) => label === option.label) ? (option.to ?? option.label) : option.label;
}
