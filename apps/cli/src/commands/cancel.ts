import { cancelRun } from "@attractor/pipeline";
import type { Command } from "commander";
import { RUN_ARGUMENT } from "../run/run-flags.js";
import { print, printJson } from "../terminal/print.js";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  command.argument("<id>", RUN_ARGUMENT).option("--json", "print the run as one line of JSON").action(cancel);
}

async function cancel(id: string, { json }: { json?: boolean }): Promise<void> {
  const run = await withStore((store) => cancelRun(store, id));
  if (json) printJson(run);
  else if (run.status === "cancelled")
    print(`Run ${run.runId} is stopped. To go on with it: attractor resume ${run.runId}`);
  else print(`Run ${run.runId} had already ended: ${run.status}.`);
}
