import { type Diagnostic, type PreparedPipeline, preparePipeline, UnreadablePipelineError } from "@attractor/pipeline";
import { counted } from "@attractor/tui/text";
import { printDiagnostics } from "@attractor/tui/views";
import type { Command } from "commander";
import { addPipelinesAndInputs, type InputFlags, jsonFlag } from "../flags/common.js";
import { findPipeline } from "../pipelines/find-pipeline.js";
import { ExitStatus } from "../terminal/errors.js";
import { print, printJson } from "../terminal/print.js";

interface ValidateFlags extends InputFlags {
  readonly strict?: boolean;
  readonly json?: boolean;
}

export function define(command: Command): void {
  addPipelinesAndInputs(command)
    .option("--strict", "fail on warnings too")
    .addOption(jsonFlag("file"))
    .action(validate);
}

async function validate(files: readonly string[], flags: ValidateFlags): Promise<void> {
  for (const file of files) {
    const { nodes, edges, diagnostics, ...prepared } = await check(file, flags);
    const warnings = diagnostics.filter(({ severity }) => severity === "warning").length;
    const errors = diagnostics.filter(({ severity }) => severity === "error").length;
    const ok = prepared.ok && !(flags.strict && warnings > 0);
    if (!ok) process.exitCode = ExitStatus.notStarted;
    if (flags.json) {
      printJson({ file, ok, nodes, edges, diagnostics });
      continue;
    }
    printDiagnostics(diagnostics, process.stderr);
    const counts = Object.entries({ node: nodes, edge: edges, error: errors, warning: warnings })
      .filter(([, count]) => count > 0)
      .map(([noun, count]) => counted(count, noun));
    print(`${file}: ${ok ? "valid" : "invalid"} (${counts.join(", ")})`);
  }
}

/** A file that cannot be read is one more invalid file, so that the rest are still checked. */
async function check(file: string, flags: ValidateFlags): Promise<PreparedPipeline> {
  try {
    return preparePipeline((await findPipeline(file)).source, { goal: flags.goal, variables: flags.var });
  } catch (error) {
    if (!(error instanceof UnreadablePipelineError)) throw error;
    const diagnostic: Diagnostic = {
      rule: "file_exists",
      severity: "error",
      message: error.message,
      fix: "Give the path of a pipeline's file.",
      file,
      line: 1,
      column: 1,
      excerpt: "",
      excerptColumn: 1,
    };
    return { ok: false, nodes: 0, edges: 0, diagnostics: [diagnostic] };
  }
}
