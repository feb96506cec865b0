import { steerRun } from "@attractor/pipeline";
import type { Command } from "commander";
import { jsonFlag } from "../flags/common.js";
import { RUN_ARGUMENT } from "../flags/run-flags.js";
import { parseText } from "../flags/values.js";
import { namedRun } from "../run/named-run.js";
import { withStore } from "../settings/read-settings.js";
import { print, printJson } from "../terminal/print.js";

export function define(command: Command): void {
  command
    .argument("<id>", RUN_ARGUMENT)
    .argument("<message>", "what to tell the agent")
    .option("--node <node>", "only this node's agent hears it", parseText)
    .addOption(jsonFlag())
    .action(steer);
}

async function steer(id: string, text: string, { node, json }: { node?: string; json?: boolean }): Promise<void> {
  const { runId, status } = await withStore((store) => steerRun(store, namedRun(store, id, "attend"), { text, node }));
  if (json) printJson({ runId, status, node, text });
  else if (status === "running") print("Sent. The agent hears it before its next request.");
  else print(`Kept for when the run goes on: attractor resume ${runId}`);
}
