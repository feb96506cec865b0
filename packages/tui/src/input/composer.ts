import { type Completion, type CompletionSources, complete, type Suggestion } from "./completion.js";
import { type Draft, draftOf, edit, replaceTo } from "./draft.js";
import { moveVertically } from "./draft-layout.js";
import type { InputHistory } from "./input-history.js";
import type { Key } from "./keys.js";

interface ComposerParts {
  readonly history: InputHistory;
  readonly sources: CompletionSources;
  width(): number;
  /** False leaves the text in the draft. */
  send(text: string): boolean;
  onChange(): void;
}

/** The input box: a draft, the way back through earlier inputs, and a menu of completions. */
export class Composer {
  readonly #parts: ComposerParts;
  draft: Draft = draftOf("");
  /** `picked` is set once the user has moved in the menu. */
  menu: (Completion & { readonly picked?: number }) | undefined;

  constructor(parts: ComposerParts) {
    this.#parts = parts;
  }

  async press(key: Key): Promise<void> {
    if (key.name === "enter") return this.#enter();
    if (key.name === "up" || key.name === "down") return this.#step(key.name === "up" ? -1 : 1);
    if (key.name === "tab") {
      if (!this.menu) await this.#suggest();
      return this.#accept();
    }
    const edited = edit(this.draft, key);
    if (edited === this.draft) return;
    this.set(edited);
    await this.#suggest();
  }

  set(draft: Draft): void {
    this.draft = draft;
    this.menu = undefined;
  }

  /** Empties the draft, which Up brings back. */
  discard(): void {
    this.#parts.history.add(this.draft.text, { lasting: false });
    this.set(draftOf(""));
  }

  async #enter(): Promise<void> {
    const { draft, menu } = this;
    if (draft.text[draft.cursor - 1] === "\\") return this.set(replaceTo(draft, draft.cursor - 1, "\n"));
    const isCommand = menu?.start === 0 && draft.text.startsWith("/") && draft.cursor === draft.text.length;
    if (menu?.picked !== undefined && !isCommand) return this.#accept();
    const text = isCommand ? (this.#chosen()?.text ?? draft.text) : draft.text;
    if (text.trim() === "" || !this.#parts.send(text)) return;
    this.set(draftOf(""));
    this.#parts.history.add(text, { lasting: true });
  }

  #step(by: 1 | -1): void {
    const { draft, menu } = this;
    if (menu) {
      const { length } = menu.suggestions;
      this.menu = { ...menu, picked: ((menu.picked ?? 0) + by + length) % length };
      return;
    }
    const moved = moveVertically(draft, this.#parts.width(), by);
    const recalled = moved ? undefined : this.#parts.history.step(by, draft.text);
    this.set(moved ?? (recalled === undefined ? draft : draftOf(recalled)));
  }

  #chosen(): Suggestion | undefined {
    return this.menu?.suggestions[this.menu.picked ?? 0];
  }

  async #accept(): Promise<void> {
    const text = this.#chosen()?.text;
    if (!this.menu || text === undefined) return;
    this.set(replaceTo(this.draft, this.menu.start, text.endsWith("/") ? text : `${text} `));
    await this.#suggest();
  }

  async #suggest(): Promise<void> {
    const { draft } = this;
    const menu = await complete(draft, this.#parts.sources);
    if (draft !== this.draft) return;
    this.menu = menu;
    this.#parts.onChange();
  }
}
