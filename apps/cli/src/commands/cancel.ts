import { runReference } from "@attractor/tui/views";
import type { Command } from "commander";
import { jsonFlag } from "../flags/common.js";
import { RUN_ARGUMENT } from "../flags/run-flags.js";
import { addTemporalFlag, namedRun, type StoredRunFlags, withRuns } from "../run/open-runs.js";
import { print, printJson } from "../terminal/print.js";

export function define(command: Command): void {
  addTemporalFlag(command).argument("<id>", RUN_ARGUMENT).addOption(jsonFlag()).action(cancel);
}

async function cancel(id: string, { json, ...place }: StoredRunFlags): Promise<void> {
  const run = await withRuns(place, async (runs) => runs.cancel(await namedRun(runs, id, "control")));
  if (json) printJson(run);
  else if (run.status === "cancelled")
    print(`Run ${run.runId} is stopped. To go on with it: attractor resume ${runReference(run)}`);
  else if (run.status === "running" || run.status === "paused")
    print(`Run ${run.runId} will stop as soon as a worker is there.`);
  else print(`Run ${run.runId} had already ended: ${run.status}.`);
}
