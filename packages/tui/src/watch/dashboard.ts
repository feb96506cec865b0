import { messageOf } from "@attractor/agent/internal";
import type { Runs } from "@attractor/pipeline";
import { RunError } from "@attractor/pipeline";
import type { Key } from "../input/keys.js";
import type { Canvas } from "../render/canvas.js";
import type { Display, Scene } from "../terminal/display.js";
import type { Style } from "../text/paint.js";
import { clip, widthOf, wrap } from "../text/width.js";
import { oneLine } from "./labels.js";
import type { Hint, Page, PageHost } from "./page.js";

const NOTICE_MS = 6000;
const LOCKED_HINT = "Typed text does not answer or confirm anything. Press an arrow key first.";
const UNLOCKING_KEYS = ["up", "down", "left", "right", "escape"];
const CONFIRMING: readonly Hint[] = [
  ["y", "yes"],
  ["n", "no"],
];

/** A stack of pages, of which the top one has the window and the keys. */
export class Dashboard implements Scene, PageHost {
  /** The runs that were answered here. */
  readonly reminders = new Set<string>();
  /** What ended it, if that was an error. */
  failure: { readonly error: unknown } | undefined;
  isLocked = false;
  readonly #stop = new AbortController();
  readonly #pages: Page[] = [];
  #notice: { readonly style: Style; readonly text: string; readonly until: number } | undefined;
  /** Keys and loads are dealt with in order, so that a key acts on what those before it have selected. */
  #queue: Promise<void> = Promise.resolve();
  #unconfirmed: (() => Promise<void>) | undefined;

  constructor(
    readonly runs: Runs,
    readonly canvas: Canvas,
    private readonly display: Display,
  ) {}

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  open(page: Page): Promise<void> {
    this.#pages.push(page);
    return page.load();
  }

  close(page: Page): void {
    const index = this.#pages.indexOf(page);
    if (index < 0) return;
    for (const closed of this.#pages.splice(index)) closed.close?.();
    void this.load();
  }

  load(): Promise<void> {
    return this.#enqueue(() => this.#pages.at(-1)?.load());
  }

  say(style: Style, text: string): void {
    if (!this.#unconfirmed) this.#notice = { style, text, until: Date.now() + NOTICE_MS };
    this.display.refresh();
  }

  attempt(work: () => Promise<void>): void {
    work().catch((error: unknown) => this.say("red", messageOf(error)));
  }

  confirm(question: string, work: () => Promise<void>): void {
    if (this.isLocked) return;
    this.#notice = { style: "yellow", text: question, until: Infinity };
    this.#unconfirmed = work;
  }

  lock(): void {
    this.isLocked = true;
  }

  remindOf(runId: string): void {
    this.reminders.add(runId);
  }

  readonly quit = (): void => {
    this.#stop.abort();
    for (const page of this.#pages.splice(0)) page.close?.();
  };

  readonly hangUp = this.quit;

  press(key: Key): void {
    if (key.name === "ctrl+c") this.quit();
    else void this.#enqueue(() => this.#press(key));
  }

  async #press(key: Key): Promise<void> {
    const work = this.#unconfirmed;
    this.#notice = undefined;
    this.#unconfirmed = undefined;
    if (UNLOCKING_KEYS.includes(key.name)) this.isLocked = false;
    if (key.name === "ctrl+l") this.display.clear();
    else if (!work) await this.#pages.at(-1)?.press(key);
    else if (key.text?.toLowerCase() === "y" && !key.pasted) this.attempt(work);
    else if (key.text !== undefined && key.text.toLowerCase() !== "n") this.lock();
    if (this.isLocked) this.#notice ??= { style: "yellow", text: LOCKED_HINT, until: Infinity };
  }

  frame(room: number): ReturnType<Scene["frame"]> {
    try {
      return this.#frame(room);
    } catch (error) {
      this.#fail(error);
      return { rows: [], animated: false };
    }
  }

  #frame(room: number): ReturnType<Scene["frame"]> {
    const page = this.#pages.at(-1);
    const footer = (): string[] => this.#footer(page).slice(-Math.max(1, Math.floor(room / 2)));
    const guess = room - footer().length;
    let drawn = page?.draw(guess);
    // Which keys a page has depends on what it has just drawn.
    const height = room - footer().length;
    if (height !== guess) drawn = page?.draw(height);
    const { rows = [], cursor, animated = false } = drawn ?? {};
    const all = [...Array.from({ length: height }, (_, index) => rows[index] ?? ""), ...footer()];
    return { rows: all.map((row) => clip(row, this.canvas.width)), cursor, animated };
  }

  /** The notice, and the keys on as many rows as they need. */
  #footer(page: Page | undefined): string[] {
    const { paint, width } = this.canvas;
    const notice = this.#notice && this.#notice.until > Date.now() ? this.#notice : undefined;
    const rows: string[] = [];
    for (const [key, action] of this.#unconfirmed ? CONFIRMING : (page?.hints ?? [])) {
      const hint = `${paint("bold", key)} ${paint("dim", action)}`;
      const joined = `${rows.at(-1)}  ${hint}`;
      if (rows.length > 0 && widthOf(joined) <= width) rows[rows.length - 1] = joined;
      else rows.push(hint);
    }
    return [...(notice ? wrap(paint(notice.style, oneLine(notice.text)), width) : []), ...rows];
  }

  #enqueue(act: () => void | Promise<void>): Promise<void> {
    this.#queue = this.#queue
      .then(() => (this.signal.aborted ? undefined : act()))
      .catch((error: unknown) => this.#fail(error))
      .then(() => this.display.refresh());
    return this.#queue;
  }

  /** A run may be deleted at any time, and its page goes with it. Any other error ends the dashboard. */
  #fail(error: unknown): void {
    if (error instanceof RunError && error.code === "not_found") {
      for (const page of this.#pages.splice(1)) page.close?.();
      this.say("yellow", "That run has been deleted.");
    } else {
      this.failure ??= { error };
      this.quit();
    }
  }
}
