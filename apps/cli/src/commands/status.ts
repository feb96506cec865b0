import { readRun } from "@attractor/pipeline";
import { painterFor } from "@attractor/tui/text";
import { statusReport } from "@attractor/tui/views";
import type { Command } from "commander";
import { jsonFlag } from "../flags/common.js";
import { RUN_ARGUMENT } from "../flags/run-flags.js";
import { namedRun } from "../run/named-run.js";
import { withStore } from "../settings/read-settings.js";
import { addTemporalFlag, type TemporalFlag, withTemporal } from "../temporal/with-temporal.js";
import { printJson } from "../terminal/print.js";

export function define(command: Command): void {
  addTemporalFlag(command).argument("[id]", RUN_ARGUMENT, "last").addOption(jsonFlag()).action(status);
}

async function status(id: string, { json, temporal }: { json?: boolean } & TemporalFlag): Promise<void> {
  const run = await (temporal
    ? withTemporal(temporal, (runs) => runs.read(id))
    : withStore((store) => readRun(store, namedRun(store, id))));
  if (json) printJson({ ...run, source: run.source.path });
  else process.stdout.write(`${statusReport(run, painterFor(process.stdout))}\n`);
}
