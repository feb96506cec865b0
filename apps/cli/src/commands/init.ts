import { lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "@attractor/agent/internal";
import type { ReadyMadePipeline } from "@attractor/pipeline";
import { shellWord } from "@attractor/tui/text";
import { inputLines } from "@attractor/tui/views";
import type { Command } from "commander";
import { cwdFlag } from "../flags/common.js";
import { parseText } from "../flags/values.js";
import { starterPipeline } from "../init/starter-pipeline.js";
import { findTestCommand } from "../init/test-command.js";
import { requireReadyMade } from "../pipelines/find-pipeline.js";
import { UsageError } from "../terminal/errors.js";
import { print } from "../terminal/print.js";
import { writeOutput } from "../terminal/write-output.js";

interface InitFlags {
  readonly cwd?: string;
  readonly output?: string;
  readonly test?: string;
  readonly force?: boolean;
}

export function define(command: Command): void {
  command
    .argument("[name]", "a ready-made pipeline to copy, in place of the starter")
    .option("--test <command>", "the command that tests the project, if it is not found", parseText)
    .addOption(cwdFlag())
    .option(
      "-o, --output <path>",
      "the starter's file (default: pipeline.dot), or the folder for a copy (default: the workspace)",
      parseText,
    )
    .option("--force", "replace the starter's file if it exists")
    .action((name: string | undefined, flags: InitFlags) => (name === undefined ? init(flags) : copy(name, flags)));
}

async function copy(name: string, { cwd = ".", output = cwd, test, force }: InitFlags): Promise<void> {
  if (test !== undefined || force)
    throw new UsageError("--test and --force are for the starter. A copy takes neither.");
  const pipeline = await requireReadyMade(name);
  const written = copyInto(output, pipeline);
  const file = shellWord(join(output, pipeline.source.path));
  print(written.map((path) => `Wrote ${path}`).join("\n") || "All of its files are there already.");
  print(`\nTest your edits with \`attractor test ${file}\`. Run it with \`attractor run ${file}\` and:`);
  print(inputLines(pipeline.inputs));
}

function copyInto(folder: string, pipeline: ReadyMadePipeline): string[] {
  try {
    return copyReadyMade(pipeline, folder);
  } catch (cause) {
    throw new UsageError(`Cannot copy ${pipeline.name}: ${messageOf(cause)}. Name another folder with --output.`, {
      cause,
    });
  }
}

async function init({
  cwd = ".",
  output = join(cwd, "pipeline.dot"),
  test = findTestCommand(cwd),
  force,
}: InitFlags): Promise<void> {
  if (test === undefined) {
    throw new UsageError('No test command was found in this folder. Name yours: attractor init --test "make check"');
  }
  const remedy = "Give another name with --output, or add --force.";
  await writeOutput(output, starterPipeline(test), { replace: force, remedy });
  const run = `attractor run ${shellWord(output)}${cwd === "." ? "" : ` --cwd ${shellWord(cwd)}`}`;
  print(`Wrote ${output}. It plans, implements, and mends until \`${test}\` passes and a judge finds the goal met.\n`);
  print(`Walk it without a model:  ${run} --goal "Try it" --simulate`);
  print(`Run it:                   ${run} --goal "What you want done"`);
}

/**
 * Writes a pipeline with its prompts, scripts and scenarios into a folder, and gives the paths that it wrote. Pipelines
 * share scripts, so a file that is there with the same text is no obstacle. With any other, nothing is written.
 */
function copyReadyMade({ name, source, scenarios }: ReadyMadePipeline, folder: string): string[] {
  const files = Object.entries({ [source.path]: source.text, [`${name}.test.toml`]: scenarios, ...source.files });
  const needed = files.map(([path, text]) => ({ path: join(folder, path), text })).filter((file) => !isThere(file));
  const taken = needed.map(({ path }) => path).filter((path) => lstatSync(path, { throwIfNoEntry: false }));
  if (taken.length > 0) throw new Error(`it would replace ${taken.join(", ")}`);
  for (const { path } of needed) mkdirSync(dirname(path), { recursive: true });
  for (const { path, text } of needed) writeFileSync(path, text, { flag: "wx" });
  return needed.map(({ path }) => path);
}

function isThere({ path, text }: { path: string; text: string }): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isFile() === true && readFileSync(path, "utf8") === text;
}
