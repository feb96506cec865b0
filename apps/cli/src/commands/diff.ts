import { diffRun } from "@attractor/pipeline";
import { painterFor } from "@attractor/tui/text";
import { paintedDiff } from "@attractor/tui/views";
import type { Command } from "commander";
import { jsonFlag } from "../flags/common.js";
import { RUN_ARGUMENT } from "../flags/run-flags.js";
import { namedRun } from "../run/named-run.js";
import { withStore } from "../settings/read-settings.js";
import { printError, printJson } from "../terminal/print.js";

export function define(command: Command): void {
  command
    .argument("[id]", RUN_ARGUMENT, "last")
    .argument("[stage]", "only what this stage changed; STAGE@2 for its second visit")
    .addOption(jsonFlag())
    .action(diff);
}

async function diff(id: string, stage: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const changes = await withStore((store) => diffRun(store, namedRun(store, id), stage));
  if (json) printJson(changes);
  else if (changes.paths.length === 0) printError("No file was changed.");
  // In a pipe the diff stays exact, so that `git apply` takes it.
  else
    process.stdout.write(process.stdout.isTTY ? paintedDiff(changes.diff, painterFor(process.stdout)) : changes.diff);
}
