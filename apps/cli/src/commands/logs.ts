import type { RunEvent } from "@attractor/pipeline";
import { RunFold } from "@attractor/pipeline/internal/fold";
import { formatTime, painterFor } from "@attractor/tui/text";
import { eventLine, itemOfEvent, summary } from "@attractor/tui/views";
import type { Command } from "commander";
import { itemFlag, jsonFlag } from "../flags/common.js";
import { RUN_ARGUMENT } from "../flags/run-flags.js";
import { addTemporalFlag, namedRun, type StoredRunFlags, withRuns } from "../run/open-runs.js";
import { printJson, stdoutClosed } from "../terminal/print.js";

export function define(command: Command): void {
  addTemporalFlag(command)
    .argument("[id]", RUN_ARGUMENT, "last")
    .option("-f, --follow", "go on printing until the run stops")
    .addOption(itemFlag("only the events of this item"))
    .addOption(jsonFlag("event"))
    .action(logs);
}

interface LogsFlags extends StoredRunFlags {
  readonly follow?: boolean;
  readonly item?: string;
}

function logs(id: string, { follow, item, json, ...place }: LogsFlags): Promise<void> {
  return withRuns(place, async (runs) => {
    const fold = new RunFold();
    for await (const event of runs.events(await namedRun(runs, id), { follow, item })) {
      if (stdoutClosed.aborted) return;
      if (json) printJson(event);
      else printEvent(fold, event);
    }
  });
}

function printEvent(fold: RunFold, event: RunEvent): void {
  fold.apply(event);
  const item = itemOfEvent(fold, event)?.fullLabel;
  const paint = painterFor(process.stdout);
  const text =
    event.type === "run_ended" ? summary(event, { paint }) : eventLine(event, { paint, verbose: true, item });
  if (text !== undefined) process.stdout.write(`${paint("dim", formatTime(event.timestamp).slice(11))} ${text}\n`);
}
