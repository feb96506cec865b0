import { LocalRuns } from "@attractor/pipeline";
import { onTestFinished } from "vitest";
import { createScratch } from "../../pipeline/test/scratch.js";
import { watchRuns } from "../src/watch/index.js";
import { emulatedTerminal } from "./emulated-session.js";

export const KEYS = { up: "\x1b[A", down: "\x1b[B", pageDown: "\x1b[6~", end: "\x1b[F", home: "\x1b[H", esc: "\x1b" };

/** Runs that are watched from outside, as if another command had started them. */
export async function createWatched(files = {}, script = undefined) {
  const scratch = await createScratch(files, script);
  const runs = new LocalRuns(scratch.store);
  const stop = new AbortController();
  const unfinished = [];
  onTestFinished(async () => {
    stop.abort();
    await Promise.allSettled(unfinished);
  });
  return {
    ...{ ...scratch, runs, stop },
    /** Starts a run that waits at its gates, as one does in a terminal where nobody types. */
    async attend(body, options = {}) {
      const interviewer = { ask: () => new Promise(() => {}) };
      const run = await scratch.start(body, { interviewer, signal: stop.signal, ...options });
      unfinished.push(run.result);
      return run;
    },
    watch(run = undefined, size = {}) {
      const terminal = emulatedTerminal(size);
      terminal.output.write("$ attractor watch\r\n");
      const ended = watchRuns({ runs, terminal, run, signal: stop.signal });
      unfinished.push(ended);
      return { ...terminal, ended };
    },
  };
}
