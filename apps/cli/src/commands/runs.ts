import { listRuns } from "@attractor/pipeline";
import { runsTable } from "@attractor/tui/views";
import type { Command } from "commander";
import { parseCount } from "../flag-values.js";
import { print, printError, printJson } from "../terminal/print.js";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  command
    .option("--limit <count>", "how many of the newest to list", parseCount, 20)
    .option("--all", "list every run")
    .option("--json", "print one line of JSON for each run")
    .action(runs);
}

async function runs({ limit, all, json }: { limit: number; all?: boolean; json?: boolean }): Promise<void> {
  const listed = await withStore((store) => listRuns(store, all ? {} : { limit }));
  if (json) return listed.forEach(printJson);
  if (listed.length === 0) return printError("There are no runs yet. Start one with: attractor run pipeline.dot");
  print(runsTable(listed));
}
