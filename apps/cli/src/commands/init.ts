import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { findTestCommand, starterPipeline } from "@attractor/config";
import { shellWord } from "@attractor/tui/text";
import type { Command } from "commander";
import { parseText } from "../flag-values.js";
import { print } from "../terminal/print.js";
import { UsageError } from "../usage-error.js";

interface InitFlags {
  readonly cwd: string;
  readonly output?: string;
  readonly test?: string;
  readonly force?: boolean;
}

export function define(command: Command): void {
  command
    .option("--test <command>", "the command that tests the project, if it is not found", parseText)
    .option("--cwd <dir>", "the project", ".")
    .option("-o, --output <file>", "where to write it (default: pipeline.dot in the project)")
    .option("--force", "replace the file if it exists")
    .action(init);
}

async function init({
  cwd,
  output = join(cwd, "pipeline.dot"),
  test = findTestCommand(cwd),
  force,
}: InitFlags): Promise<void> {
  if (test === undefined) {
    throw new UsageError('No test command was found in this folder. Name yours: attractor init --test "make check"');
  }
  await writeFile(output, starterPipeline(test), { flag: force ? "w" : "wx" }).catch((cause: NodeJS.ErrnoException) => {
    const reason =
      cause.code === "EEXIST" ? "it exists. Give another name with --output, or add --force" : cause.message;
    throw new UsageError(`Cannot write ${output}: ${reason}.`, { cause });
  });
  const run = `attractor run ${shellWord(output)}${cwd === "." ? "" : ` --cwd ${shellWord(cwd)}`}`;
  print(`Wrote ${output}. It plans, implements, and mends until \`${test}\` passes.\n`);
  print(`Walk it without a model:  ${run} --goal "Try it" --simulate`);
  print(`Run it:                   ${run} --goal "What you want done"`);
}
