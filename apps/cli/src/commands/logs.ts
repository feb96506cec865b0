import { type RunEvent, readRunEvents } from "@attractor/pipeline";
import { formatTime, painterFor } from "@attractor/tui/text";
import { eventLine, summary } from "@attractor/tui/views";
import type { Command } from "commander";
import { jsonFlag } from "../flags/common.js";
import { RUN_ARGUMENT } from "../flags/run-flags.js";
import { namedRun } from "../run/named-run.js";
import { withStore } from "../settings/read-settings.js";
import { addTemporalFlag, type TemporalFlag, withTemporal } from "../temporal/with-temporal.js";
import { printJson, stdoutClosed } from "../terminal/print.js";

export function define(command: Command): void {
  addTemporalFlag(command)
    .argument("[id]", RUN_ARGUMENT, "last")
    .option("-f, --follow", "go on printing until the run stops")
    .addOption(jsonFlag("event"))
    .action(logs);
}

function logs(
  id: string,
  { follow, json, temporal }: { follow?: boolean; json?: boolean } & TemporalFlag,
): Promise<void> {
  async function printAll(events: AsyncIterable<RunEvent>): Promise<void> {
    for await (const event of events) {
      if (stdoutClosed.aborted) return;
      if (json) printJson(event);
      else printEvent(event);
    }
  }
  if (temporal) return withTemporal(temporal, (runs) => printAll(runs.events(id, { follow })));
  return withStore((store) => printAll(readRunEvents(store, namedRun(store, id), { follow })));
}

function printEvent(event: RunEvent): void {
  const paint = painterFor(process.stdout);
  const text = event.type === "run_ended" ? summary(event, { paint }) : eventLine(event, { paint, verbose: true });
  if (text !== undefined) process.stdout.write(`${paint("dim", formatTime(event.timestamp).slice(11))} ${text}\n`);
}
