import { cancelRun, type RunListing, type RunRemote } from "@attractor/pipeline";
import { runReference } from "@attractor/tui/views";
import type { Command } from "commander";
import { jsonFlag } from "../flags/common.js";
import { RUN_ARGUMENT } from "../flags/run-flags.js";
import { namedRun } from "../run/named-run.js";
import { withStore } from "../settings/read-settings.js";
import { addTemporalFlag, type TemporalFlag, withTemporal } from "../temporal/with-temporal.js";
import { print, printJson } from "../terminal/print.js";

export function define(command: Command): void {
  addTemporalFlag(command).argument("<id>", RUN_ARGUMENT).addOption(jsonFlag()).action(cancel);
}

async function cancel(id: string, { json, temporal }: { json?: boolean } & TemporalFlag): Promise<void> {
  const run: RunListing & { remote?: RunRemote } = await (temporal
    ? withTemporal(temporal, (runs) => runs.cancel(id))
    : withStore((store) => cancelRun(store, namedRun(store, id, "attend"))));
  if (json) printJson(run);
  else if (run.status === "cancelled")
    print(`Run ${run.runId} is stopped. To go on with it: attractor resume ${runReference(run)}`);
  else if (run.status === "running" || run.status === "paused")
    print(`Run ${run.runId} will stop as soon as a worker is there.`);
  else print(`Run ${run.runId} had already ended: ${run.status}.`);
}
