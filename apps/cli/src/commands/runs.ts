import { listRuns } from "@attractor/pipeline";
import { runsTable } from "@attractor/tui/listings";
import type { Command } from "commander";
import { jsonFlag, limitFlag } from "../flags/common.js";
import { withStore } from "../settings/read-settings.js";
import { print, printError, printJson } from "../terminal/print.js";

export function define(command: Command): void {
  command.addOption(limitFlag(20)).option("--all", "list every run").addOption(jsonFlag("run")).action(runs);
}

async function runs({ limit, all, json }: { limit: number; all?: boolean; json?: boolean }): Promise<void> {
  const listed = await withStore((store) => listRuns(store, all ? {} : { limit }));
  if (json) return listed.forEach(printJson);
  if (listed.length === 0) return printError("There are no runs yet. Start one with: attractor run pipeline.dot");
  print(runsTable(listed));
}
