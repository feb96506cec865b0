import { RunService } from "@attractor/server";
import { watchRuns } from "@attractor/tui/watch";
import type { Command } from "commander";
import { RUN_ARGUMENT } from "../flags/run-flags.js";
import { namedRun } from "../run/named-run.js";
import { logFor, withStore } from "../settings/read-settings.js";
import { ExitStatus, UsageError } from "../terminal/errors.js";
import { watchInterruption } from "../terminal/interruption.js";
import { hasTerminal } from "../terminal/print.js";

export function define(command: Command): void {
  command.argument("[id]", `${RUN_ARGUMENT} (default: the list of runs)`).action(watch);
}

async function watch(given: string | undefined): Promise<void> {
  if (!hasTerminal()) {
    throw new UsageError("watch needs a terminal. Without one, use attractor runs, status ID or logs -f ID.");
  }
  await withStore(async (store, config) => {
    const run = given && namedRun(store, given);
    // It starts no run, so it needs neither the server's roots nor any options for runs.
    const onError = (error: unknown): void => logFor(config)("error", "service_failed", { message: String(error) });
    const service = new RunService({ store, name: "watch", roots: ["."], onError });
    const { signal, release } = watchInterruption();
    try {
      const terminal = { input: process.stdin, output: process.stdout };
      await watchRuns({ service, terminal, run, theme: config.settings.theme, env: process.env, signal });
      if (signal.aborted) process.exitCode = ExitStatus.interrupted;
    } finally {
      await service.close();
      release();
    }
  });
}
