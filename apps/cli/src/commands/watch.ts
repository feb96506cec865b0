import { watchRuns } from "@attractor/tui/watch";
import type { Command } from "commander";
import { RUN_ARGUMENT } from "../flags/run-flags.js";
import { addTemporalFlag, namedRun, type PlaceFlags, withRuns } from "../run/open-runs.js";
import { warn } from "../settings/read-settings.js";
import { ExitStatus, UsageError } from "../terminal/errors.js";
import { interruptibly } from "../terminal/interruption.js";
import { hasTerminal } from "../terminal/print.js";

export function define(command: Command): void {
  addTemporalFlag(command).argument("[id]", `${RUN_ARGUMENT} (default: the list of runs)`).action(watch);
}

async function watch(given: string | undefined, place: PlaceFlags): Promise<void> {
  if (!hasTerminal()) {
    throw new UsageError("watch needs a terminal. Without one, use attractor runs, status ID or logs -f ID.");
  }
  // The screen is the dashboard's until it ends.
  const warnings: string[] = [];
  await interruptibly(async (signal) => {
    await withRuns(
      place,
      async (runs, { config }) => {
        const run = given && (await namedRun(runs, given));
        const terminal = { input: process.stdin, output: process.stdout };
        await watchRuns({ runs, terminal, run, theme: config.settings.theme, env: process.env, signal });
      },
      { onWarning: (message) => warnings.push(message) },
    );
    if (signal.aborted) process.exitCode = ExitStatus.interrupted;
  }).finally(() => warnings.forEach(warn));
}
