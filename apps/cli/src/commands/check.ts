import { checkPipeline, validateOrThrow } from "@attractor/pipeline";
import { checkLines } from "@attractor/tui/views";
import type { Command } from "commander";
import { addPipelinesAndInputs, type InputFlags, jsonFlag } from "../flags/common.js";
import { findPipeline, isAuthorsMistake } from "../pipelines/find-pipeline.js";
import { ExitStatus } from "../terminal/errors.js";
import { print, printError, printJson } from "../terminal/print.js";

interface CheckFlags extends InputFlags {
  readonly json?: boolean;
}

export function define(command: Command): void {
  addPipelinesAndInputs(command).addOption(jsonFlag("file")).action(check);
}

async function check(files: readonly string[], { goal, var: variables, json }: CheckFlags): Promise<void> {
  for (const file of files) {
    try {
      const report = checkPipeline(validateOrThrow((await findPipeline(file)).source, { goal, variables }));
      if (json) printJson({ file, ...report });
      else print(checkLines(file, report).join("\n"));
      if (!report.ok) process.exitCode ??= ExitStatus.failed;
    } catch (error) {
      if (!isAuthorsMistake(error)) throw error;
      if (json) printJson({ file, ok: false, complete: false, findings: [], error: error.message });
      printError(error.message);
      process.exitCode = ExitStatus.notStarted;
    }
  }
}
