import { type Draft, draftOf, edit } from "../input/draft.js";
import type { Key } from "../input/keys.js";

/** How long a letter must stand alone to be an answer, and not the start of a word such as "actually". */
const LONE_LETTER_MS = 400;

export interface Option<T> {
  readonly label: string;
  readonly value: T;
  /** A letter that chooses it. */
  readonly key?: string;
  /** Choosing it by accident does no harm, so its letter acts at once. */
  readonly isSafe?: boolean;
  readonly detail?: string;
}

const NONE_PICKED = -1;

/** A question in the live region. It has options, or else takes a line of text. */
export interface Dialog {
  readonly title: string;
  readonly options: readonly Option<unknown>[];
  picked: number;
  draft: Draft;
  close(answered: boolean): void;
}

/** Makes a question ignore letters and Enter, however late they come, until an arrow key picks an option. */
export function lock(dialog: Dialog): void {
  if (dialog.options.length > 0) dialog.picked = NONE_PICKED;
}

export function isLocked({ picked }: Dialog): boolean {
  return picked === NONE_PICKED;
}

/** Questions to the user, one at a time. Each gives undefined when it is dismissed with Esc, or its signal aborts. */
export class Dialogs {
  readonly #open: Dialog[] = [];
  readonly #onChange: () => void;
  /** The timer of a letter that answers unless more typing follows it. */
  #letter: NodeJS.Timeout | undefined;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  get current(): Dialog | undefined {
    return this.#open[0];
  }

  async choose<T>(
    title: string,
    options: readonly Option<T>[],
    { picked = 0, signal }: { picked?: number; signal?: AbortSignal } = {},
  ): Promise<T | undefined> {
    const dialog = await this.#ask(title, options, Math.max(0, picked), signal);
    return dialog && options[dialog.picked]?.value;
  }

  async confirm(title: string, action: string): Promise<boolean> {
    const options = [
      { key: "y", label: action, value: true },
      { key: "n", label: "Cancel", value: false, isSafe: true },
    ];
    return (await this.choose(title, options, { picked: 1 })) ?? false;
  }

  async askText(title: string, signal?: AbortSignal): Promise<string | undefined> {
    return (await this.#ask(title, [], 0, signal))?.draft.text;
  }

  press(key: Key): void {
    const dialog = this.current;
    if (!dialog) return;
    if (key.name === "escape") dialog.close(false);
    else if (dialog.options.length > 0) this.#pick(dialog, key);
    else if (key.name === "enter") dialog.close(true);
    else dialog.draft = edit(dialog.draft, key);
  }

  /** Neither a paste nor the rest of a sentence that was meant for the input box may choose anything. */
  #pick(dialog: Dialog, { name, text, pasted }: Key): void {
    const followsLetter = this.#dropLetter();
    if (pasted || (followsLetter && name !== "enter")) lock(dialog);
    const { options, picked } = dialog;
    if (name === "up") dialog.picked = (picked > 0 ? picked : options.length) - 1;
    else if (name === "down" || (name === "tab" && !isLocked(dialog))) dialog.picked = (picked + 1) % options.length;
    else if (isLocked(dialog)) return;
    else if (name === "enter") dialog.close(true);
    else if (text !== undefined) this.#pickByLetter(dialog, text.toLowerCase());
  }

  #pickByLetter(dialog: Dialog, letter: string): void {
    const option = dialog.options.find(({ key }) => key === letter);
    if (option) dialog.picked = dialog.options.indexOf(option);
    if (!option) lock(dialog);
    else if (option.isSafe) dialog.close(true);
    else this.#letter = setTimeout(() => dialog.close(true), LONE_LETTER_MS);
  }

  /** Whether a letter was waiting. */
  #dropLetter(): boolean {
    const timer = this.#letter;
    clearTimeout(timer);
    this.#letter = undefined;
    return timer !== undefined;
  }

  dismissAll(): void {
    for (const dialog of [...this.#open]) dialog.close(false);
  }

  #ask(title: string, options: Dialog["options"], picked: number, signal?: AbortSignal): Promise<Dialog | undefined> {
    if (signal?.aborted) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const dismiss = (): void => dialog.close(false);
      const dialog: Dialog = {
        title,
        options,
        picked,
        draft: draftOf(""),
        close: (answered) => {
          signal?.removeEventListener("abort", dismiss);
          if (dialog === this.current) this.#dropLetter();
          this.#open.splice(this.#open.indexOf(dialog), 1);
          this.#onChange();
          resolve(answered ? dialog : undefined);
        },
      };
      signal?.addEventListener("abort", dismiss);
      this.#open.push(dialog);
      this.#onChange();
    });
  }
}
