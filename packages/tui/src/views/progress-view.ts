import type { RunEvent } from "@attractor/pipeline";
import { shorten, spinnerAt } from "../text/format.js";
import { harmlessLine } from "../text/harmless.js";
import { painterFor, WRAP_OFF, WRAP_ON } from "../text/paint.js";
import { eventLine, stageColumns } from "./event-lines.js";
import { type RunningStage, trackStages } from "./running-stages.js";

/** Shows a run while it goes on. */
export interface ProgressView {
  show(event: RunEvent): void;
  /** Leaves the terminal to `action`, such as a question, and holds back its own output meanwhile. */
  suspend<T>(action: () => T | Promise<T>): Promise<T>;
  close(): void;
}

const FRAME_MS = 100;

/** A log of plain lines, for a file or a pipe. */
export function plainView(stream: NodeJS.WriteStream, wanted: (event: RunEvent) => boolean = () => true): ProgressView {
  const options = { paint: painterFor(stream), verbose: true };
  return {
    show(event) {
      const line = wanted(event) ? eventLine(event, options) : undefined;
      if (line !== undefined) stream.write(`${line}\n`);
    },
    suspend: async (action) => action(),
    close: () => undefined,
  };
}

/** Finished lines are written once. Below them, a line for each running stage is drawn again and again. */
export function liveView(stream: NodeJS.WriteStream): ProgressView {
  const paint = painterFor(stream);
  const stages = new Map<string, RunningStage>();
  let unwritten = "";
  let liveLines = 0;
  let suspensions = 0;

  function draw(live: readonly string[]): void {
    const erase = liveLines > 0 ? `\r\x1b[${liveLines}A\x1b[J` : "";
    // With wrapping off a line takes one row however wide it is, so the count of rows to erase is always right.
    const region = live.length > 0 ? `${WRAP_OFF}${live.join("\n")}\n${WRAP_ON}` : "";
    stream.write(erase + unwritten + region);
    unwritten = "";
    liveLines = live.length;
  }

  function liveLine({ ref, since, depth, costUsd, activity }: RunningStage): string {
    const mark = paint("dim", "│ ".repeat(depth)) + paint("cyan", spinnerAt(Date.now()));
    const room = Math.max(10, (stream.columns || 80) - 39 - 2 * depth);
    return `${mark} ${stageColumns(ref, Date.now() - since, costUsd, paint)}  ${shorten(harmlessLine(activity), room)}`;
  }

  const timer = setInterval(() => {
    if (suspensions > 0) return;
    const room = Math.max(1, (stream.rows || 24) - 3);
    const more = stages.size > room ? [paint("dim", `  and ${stages.size - room} more`)] : [];
    draw([...[...stages.values()].slice(0, room).map(liveLine), ...more]);
  }, FRAME_MS);

  return {
    show(event) {
      trackStages(stages, event);
      const line = eventLine(event, { paint, verbose: false });
      if (line !== undefined) unwritten += `${line}\n`;
    },
    async suspend(action) {
      if (suspensions++ === 0) draw([]);
      try {
        return await action();
      } finally {
        suspensions--;
      }
    },
    close() {
      clearInterval(timer);
      draw([]);
    },
  };
}
