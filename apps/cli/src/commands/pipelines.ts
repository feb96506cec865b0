import { readyMadePipelines } from "@attractor/pipeline";
import { readyMadeText } from "@attractor/tui/views";
import type { Command } from "commander";
import { jsonFlag } from "../flags/common.js";
import { requireReadyMade } from "../pipelines/find-pipeline.js";
import { print, printError, printJson } from "../terminal/print.js";

export function define(command: Command): void {
  command
    .argument("[name]", "show only this one, with its defaults in full")
    .addOption(jsonFlag("pipeline"))
    .action(pipelines);
}

async function pipelines(name: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const listed = name === undefined ? await readyMadePipelines() : [await requireReadyMade(name)];
  if (json) return listed.map(({ source: _source, scenarios: _scenarios, ...about }) => about).forEach(printJson);
  print(listed.map((pipeline) => readyMadeText(pipeline, { inFull: name !== undefined })).join("\n\n"));
  printError("\nRun one with `attractor run NAME`, or copy it to edit with `attractor init NAME`.");
}
