import type { RunStatus, Runs } from "@attractor/pipeline";
import { isFinal } from "@attractor/pipeline/internal";
import type { Key } from "../input/keys.js";
import type { Canvas } from "../render/canvas.js";
import type { Frame } from "../terminal/screen.js";
import { shorten } from "../text/format.js";
import type { Style } from "../text/paint.js";
import { runReference } from "../views/summary.js";

/** A key and what it does. */
export type Hint = readonly [key: string, action: string];

/** What fills the window above the keys. */
export interface Page {
  readonly hints: readonly Hint[];
  /** Reads anew what it shows. */
  load(): Promise<void>;
  /** Rows that are too wide are cut, and those beyond the height dropped. */
  draw(height: number): Frame & { readonly animated?: boolean };
  press(key: Key): void | Promise<void>;
  close?(): void;
}

/** What a page can ask of the dashboard. */
export interface PageHost {
  readonly runs: Runs;
  readonly canvas: Canvas;
  /** Aborts when the dashboard ends. */
  readonly signal: AbortSignal;
  /** Text that was no command has been typed, and no arrow key or Esc since. Nothing is answered or confirmed then. */
  readonly isLocked: boolean;
  /** Reports such text. */
  lock(): void;
  /** Puts a page on top, and loads it. */
  open(page: Page): Promise<void>;
  /** Loads the top page again, after the keys that have been pressed so far. */
  load(): Promise<void>;
  /** Closes a page, if it is still open, with those above it. */
  close(page: Page): void;
  /** Shows a line of plain text above the keys for a while. */
  say(style: Style, text: string): void;
  /** Does the work in the background, and says why if it is refused. */
  attempt(work: () => Promise<void>): void;
  confirm(question: string, work: () => Promise<void>): void;
  /** When the dashboard ends, it says so if this run then has an answer and no process to take it. */
  remindOf(runId: string): void;
  quit(): void;
}

const NAME_LENGTH = 30;

export function canBeCancelled(status: RunStatus): boolean {
  return !isFinal(status) && status !== "cancelled";
}

/** Cancels a run if the user confirms. */
export function offerToCancel(host: PageHost, id: string, name: string): void {
  host.confirm(`Cancel ${shorten(name, NAME_LENGTH)} ${id}? It can be resumed afterwards.`, async () => {
    host.say("yellow", `Waiting for ${id} to stop…`);
    const run = await host.runs.cancel(id, host.signal);
    const { status } = run;
    if (status === "cancelled") host.say("green", `Cancelled. To go on with it: attractor resume ${runReference(run)}`);
    else if (canBeCancelled(status)) host.say("yellow", `Run ${id} will stop as soon as a worker is there.`);
    else host.say("yellow", `Run ${id} had already ended: ${status}.`);
  });
}
