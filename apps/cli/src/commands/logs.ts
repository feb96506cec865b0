import type { RunEvent } from "@attractor/pipeline";
import { formatTime, painterFor } from "@attractor/tui/text";
import { eventLine, summary } from "@attractor/tui/views";
import type { Command } from "commander";
import { jsonFlag } from "../flags/common.js";
import { RUN_ARGUMENT } from "../flags/run-flags.js";
import { addTemporalFlag, namedRun, type StoredRunFlags, withRuns } from "../run/open-runs.js";
import { printJson, stdoutClosed } from "../terminal/print.js";

export function define(command: Command): void {
  addTemporalFlag(command)
    .argument("[id]", RUN_ARGUMENT, "last")
    .option("-f, --follow", "go on printing until the run stops")
    .addOption(jsonFlag("event"))
    .action(logs);
}

function logs(id: string, { follow, json, ...place }: StoredRunFlags & { follow?: boolean }): Promise<void> {
  return withRuns(place, async (runs) => {
    for await (const event of runs.events(await namedRun(runs, id), { follow })) {
      if (stdoutClosed.aborted) return;
      if (json) printJson(event);
      else printEvent(event);
    }
  });
}

function printEvent(event: RunEvent): void {
  const paint = painterFor(process.stdout);
  const text = event.type === "run_ended" ? summary(event, { paint }) : eventLine(event, { paint, verbose: true });
  if (text !== undefined) process.stdout.write(`${paint("dim", formatTime(event.timestamp).slice(11))} ${text}\n`);
}
