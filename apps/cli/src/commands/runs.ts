import { runsTable } from "@attractor/tui/listings";
import type { Command } from "commander";
import { jsonFlag, limitFlag } from "../flags/common.js";
import { addTemporalFlag, type StoredRunFlags, withRuns } from "../run/open-runs.js";
import { print, printError, printJson } from "../terminal/print.js";

type ListFlags = StoredRunFlags & { readonly limit: number; readonly all?: boolean };

export function define(command: Command): void {
  addTemporalFlag(command)
    .addOption(limitFlag(20))
    .option("--all", "list every run")
    .addOption(jsonFlag("run"))
    .action(list);
}

async function list({ limit, all, json, ...place }: ListFlags): Promise<void> {
  const listed = await withRuns(place, (runs) => runs.list(all ? {} : { limit }));
  if (json) return listed.forEach(printJson);
  if (listed.length === 0) return printError("There are no runs yet. Start one with: attractor run pipeline.dot");
  print(runsTable(listed));
}
