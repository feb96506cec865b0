import { painterFor } from "@attractor/tui/text";
import { statusReport } from "@attractor/tui/views";
import type { Command } from "commander";
import { jsonFlag } from "../flags/common.js";
import { RUN_ARGUMENT } from "../flags/run-flags.js";
import { addTemporalFlag, namedRun, type StoredRunFlags, withRuns } from "../run/open-runs.js";
import { printJson } from "../terminal/print.js";

export function define(command: Command): void {
  addTemporalFlag(command).argument("[id]", RUN_ARGUMENT, "last").addOption(jsonFlag()).action(status);
}

async function status(id: string, { json, ...place }: StoredRunFlags): Promise<void> {
  const run = await withRuns(place, async (runs) => runs.read(await namedRun(runs, id)));
  if (json) printJson({ ...run, source: run.source.path });
  else process.stdout.write(`${statusReport(run, painterFor(process.stdout))}\n`);
}
