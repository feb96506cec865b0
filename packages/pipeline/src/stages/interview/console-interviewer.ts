import { createInterface, type Interface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import type { Question } from "../../record/question.js";
import type { Answer, Interviewer } from "../context/interviewer.js";
import { describeOption } from "./match-answer.js";

/** More lines than this may have scrolled out of sight. */
const SCREEN_LINES = 20;
const TYPE_AHEAD_MS = 50;

/** Asks on a pair of streams, one question at a time. The end of the input skips the question. */
export class ConsoleInterviewer implements Interviewer {
  readonly #input: Readable & { readonly isTTY?: boolean };
  readonly #output: Writable;
  /** Piped lines that arrived together with an earlier answer. */
  readonly #spare: string[] = [];
  #turn: Promise<unknown> = Promise.resolve();
  #shown: string | undefined;

  constructor({ input, output }: { readonly input: Readable; readonly output: Writable }) {
    this.#input = input;
    this.#output = output;
  }

  ask(question: Question, signal: AbortSignal): Promise<Answer> {
    const answer = this.#turn.then(() =>
      signal.aborted ? { skipped: true as const } : this.#askNow(question, signal),
    );
    this.#turn = Promise.allSettled([answer]);
    return answer;
  }

  inform(message: string): void {
    this.#write(`${message}\n`);
  }

  async #askNow(question: Question, signal: AbortSignal): Promise<Answer> {
    if (this.#input.isTTY && this.#shown !== question.id) await this.#dropTypeAhead();
    if (signal.aborted) return { skipped: true };
    if (this.#shown !== question.id) this.#write(describe(question));
    this.#shown = question.id;
    this.#write(question.type === "freeform" ? "> " : "Choose: ");
    const value = this.#spare.shift() ?? (await this.#readLine(signal));
    if (value !== undefined) return { value };
    this.#write("\n");
    return { skipped: true };
  }

  /** What was typed before a question was shown is no answer to it. */
  async #dropTypeAhead(): Promise<void> {
    this.#input.resume();
    await sleep(TYPE_AHEAD_MS);
    this.#input.pause();
  }

  /** The terminal keeps doing the line editing, so Ctrl-C stays a signal and there is no mode to restore. */
  #readLine(signal: AbortSignal): Promise<string | undefined> {
    if (this.#input.readableEnded) return Promise.resolve(undefined);
    const lines: Interface = createInterface({ input: this.#input, terminal: false, signal });
    return new Promise((resolve) => {
      lines.once("close", () => resolve(undefined));
      lines.once("line", (line) => {
        resolve(line);
        if (!this.#input.isTTY) lines.on("line", (next) => this.#spare.push(next));
        lines.close();
      });
    });
  }

  #write(text: string): void {
    this.#output.write(stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, ""));
  }
}

function describe({
  item,
  text,
  details,
  wholeDetails,
  type,
  options,
  timeoutMs,
  default: fallback,
}: Question): string {
  const lines = (details && wholeDetails ? revealed(details) : details)?.split("\n") ?? [];
  const quoted = lines.map((line) => `  | ${line}`);
  if (lines.length > SCREEN_LINES)
    quoted.push(
      `  (That is ${lines.length} lines. Scroll up for the start, or have \`attractor status\` print them again.)`,
    );
  const choices =
    type === "freeform" && options.length < 2 ? [] : options.map((option) => `  ${describeOption(option)}`);
  const timed = timeoutMs !== undefined && fallback !== undefined;
  const deadline = timed ? [`  (${fallback} is taken after ${timeoutMs / 1000} s)`] : [];
  const about = item === undefined ? [] : [`For ${revealed(item)}:`];
  return `${["", ...quoted, ...about, `[?] ${text}`, ...choices, ...deadline].join("\n")}\n`;
}

/** Marks each control character, since dropping a whole escape sequence would hide the text inside it. */
function revealed(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(/\p{Bidi_Control}|[^\P{Cc}\n\t]/gu, "\uFFFD");
}
