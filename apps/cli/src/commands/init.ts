import { lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "@attractor/agent/internal";
import { shellWord } from "@attractor/tui/text";
import { inputLines } from "@attractor/tui/views";
import type { Command } from "commander";
import { cwdFlag } from "../flags/common.js";
import { parseText } from "../flags/values.js";
import { SKILL, SKILL_PATHS } from "../init/skill.js";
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
  readonly skill?: boolean;
}

export function define(command: Command): void {
  command
    .argument("[name]", "a ready-made pipeline to copy, in place of the starter")
    .option("--test <command>", "the command that tests the project, if it is not found", parseText)
    .addOption(cwdFlag())
    .option(
      "-o, --output <path>",
      "the starter's file (default: pipeline.dot), or the folder for a copy or the skill (default: the workspace)",
      parseText,
    )
    .option("--force", "replace the starter's file if it exists")
    .option("--skill", "write a skill that teaches Claude Code, Codex, Gemini CLI and opencode to use pipelines")
    .action((name: string | undefined, flags: InitFlags) => {
      if (flags.skill) return writeSkill(name, flags);
      return name === undefined ? init(flags) : copy(name, flags);
    });
}

function writeSkill(name: string | undefined, { cwd = ".", output = cwd, test, force }: InitFlags): void {
  if (name !== undefined || test !== undefined || force)
    throw new UsageError("--skill writes only the skill, and replaces nothing. It takes no name, --test or --force.");
  try {
    addFiles(output, Object.fromEntries(SKILL_PATHS.map((path) => [path, SKILL])));
  } catch (cause) {
    throw new UsageError(`Cannot write the skill: ${messageOf(cause)}. Move what is in the way, and try again.`, {
      cause,
    });
  }
  print("\nStart Claude Code, Codex, Gemini CLI or opencode anew, and ask it for an Attractor pipeline.");
}

async function copy(name: string, { cwd = ".", output = cwd, test, force }: InitFlags): Promise<void> {
  if (test !== undefined || force)
    throw new UsageError("--test and --force are for the starter. A copy takes neither.");
  const { source, scenarios, inputs, name: fullName } = await requireReadyMade(name);
  try {
    addFiles(output, { [source.path]: source.text, [`${fullName}.test.toml`]: scenarios, ...source.files });
  } catch (cause) {
    throw new UsageError(`Cannot copy ${fullName}: ${messageOf(cause)}. Name another folder with --output.`, { cause });
  }
  const file = shellWord(join(output, source.path));
  print(`\nTest your edits with \`attractor test ${file}\`. Run it with \`attractor run ${file}\` and:`);
  print(inputLines(inputs));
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
 * Writes texts into a folder by their paths, and says which. Pipelines share scripts, so a file that is there with the
 * same text is no obstacle. With any other, nothing is written.
 */
function addFiles(folder: string, texts: Readonly<Record<string, string>>): void {
  const files = Object.entries(texts).map(([path, text]) => ({ path: join(folder, path), text }));
  const needed = files.filter((file) => !isThere(file));
  const taken = needed.map(({ path }) => path).filter((path) => lstatSync(path, { throwIfNoEntry: false }));
  if (taken.length > 0) throw new Error(`it would replace ${taken.join(", ")}`);
  if (needed.length === 0) print("All of its files are there already.");
  for (const { path } of needed) mkdirSync(dirname(path), { recursive: true });
  for (const file of needed) {
    // Through a linked folder, two paths may be one file.
    if (isThere(file)) continue;
    writeFileSync(file.path, file.text, { flag: "wx" });
    print(`Wrote ${file.path}`);
  }
}

function isThere({ path, text }: { path: string; text: string }): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isFile() === true && readFileSync(path, "utf8") === text;
}
