import { type ReadyMadePipeline, readyMadePipelines } from "@attractor/pipeline";
import { shorten } from "@attractor/tui/text";
import type { Command } from "commander";
import { requireReadyMade } from "../find-pipeline.js";
import { inputLines } from "../ready-made-inputs.js";
import { print, printError, printJson } from "../terminal/print.js";

const DEFAULT_LENGTH = 45;

export function define(command: Command): void {
  command
    .argument("[name]", "show only this one, with its defaults in full")
    .option("--json", "print one line of JSON for each pipeline")
    .action(pipelines);
}

async function pipelines(name: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const listed = name === undefined ? await readyMadePipelines() : [await requireReadyMade(name)];
  if (json) return listed.map(({ source: _source, scenarios: _scenarios, ...about }) => about).forEach(printJson);
  print(listed.map((pipeline) => describe(pipeline, name !== undefined)).join("\n\n"));
  printError("\nRun one with `attractor run NAME`, or copy it to edit with `attractor init NAME`.");
}

function describe({ name, description, deliverables, inputs }: ReadyMadePipeline, inFull: boolean): string {
  const brief = inputs.map((input) => ({ ...input, default: input.default && shorten(input.default, DEFAULT_LENGTH) }));
  return `${name}: ${description}\n  Delivers: ${deliverables}\n${inputLines(inFull ? inputs : brief)}`;
}
