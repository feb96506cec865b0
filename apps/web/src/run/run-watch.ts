import type { RunEvent } from "@attractor/pipeline";
import { createCell } from "../api/cell.js";
import { EventFeed, type OpenStream } from "../api/event-feed.js";
import { isTransient } from "../api/request.js";
import { Bell, pause } from "../api/waiting.js";
import { RunFold } from "../folds/run-fold.js";
import { asError } from "../ui/use-action.js";

const RETRY_MS = 1000;
/** However fast events come, the page is drawn no more often than this. */
const DRAW_MS = 80;

export interface WatchState {
  /** `ended` means that the run has stopped, and all that it did has been read. */
  readonly stream: "opening" | "open" | "ended";
  /** Counts the events that may have changed the run's report. */
  readonly milestones: number;
  readonly error?: Error;
}

/** Keeps a fold up to date with a run, across the run's pauses and the server's restarts. */
export class RunWatch {
  readonly fold = new RunFold();
  readonly state = createCell<WatchState>({ stream: "opening", milestones: 0 });
  readonly #feed: EventFeed;
  readonly #bell = new Bell();
  #next = this.state.get();
  #drawing: ReturnType<typeof setTimeout> | undefined;

  constructor(open: OpenStream) {
    this.#feed = new EventFeed(open);
  }

  /** The run may have more to tell, so a stream that has ended is opened again. */
  wake(): void {
    this.#bell.ring();
  }

  interrupt(): void {
    this.fold.interrupt();
    this.#update({});
  }

  async follow(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const error = await this.#feed.read((event) => this.#add(event), signal).then(() => undefined, asError);
      this.fold.loseDeltas();
      if (error && isTransient(error)) {
        await pause(RETRY_MS, signal);
      } else {
        this.#update({ stream: "ended", milestones: this.#next.milestones + 1, error });
        await this.#bell.wait(undefined, signal);
      }
    }
  }

  #add(event: RunEvent): void {
    this.fold.add(event);
    this.#update({ stream: "open", milestones: this.#next.milestones + Number(isMilestone(event)), error: undefined });
  }

  #update(change: Partial<WatchState>): void {
    this.#next = { ...this.#next, ...change };
    this.#drawing ??= setTimeout(() => {
      this.#drawing = undefined;
      this.state.set(this.#next);
    }, DRAW_MS);
  }
}

function isMilestone(event: RunEvent): boolean {
  if (event.type === "child") return isMilestone(event.event);
  return event.type === "agent" ? event.event.type === "spend" : event.type !== "command_output";
}
