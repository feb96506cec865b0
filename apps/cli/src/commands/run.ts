import { newRunOptions } from "@attractor/config";
import { readPipelineSource, startRun } from "@attractor/pipeline";
import type { Command } from "commander";
import { collectPair } from "../flag-values.js";
import { addModelFlags } from "../model-flags.js";
import { attendRun } from "../run/attend-run.js";
import { addRunFlags, type RunFlags } from "../run/run-flags.js";
import { withStore } from "../with-store.js";

interface StartFlags extends RunFlags {
  readonly goal?: string;
  readonly var?: Record<string, string>;
  readonly cwd?: string;
  readonly simulate?: boolean;
  readonly worktree?: boolean;
  readonly snapshots: boolean;
  readonly logsRoot?: string;
}

export function define(command: Command): void {
  command
    .argument("<file>", "the pipeline")
    .option("--goal <text>", "what the run is for, in place of the pipeline's goal")
    .option("--var <name=value>", "set a variable (repeatable)", collectPair)
    .option("--cwd <dir>", "the workspace (default: the current directory)")
    .option("--simulate", "walk the pipeline with no model, command or question")
    .option("--worktree", "work on a new git branch in a folder of its own, with a commit for each stage");
  addRunFlags(addModelFlags(command))
    .option("--no-snapshots", "keep no history of the workspace, and so no diff or fork")
    .option("--logs-root <dir>", "the run folder")
    .option("--json", "print one JSON event a line")
    .action(run);
}

async function run(file: string, flags: StartFlags): Promise<void> {
  const { goal, var: variables, cwd, simulate, worktree, snapshots, logsRoot } = flags;
  const source = await readPipelineSource(file);
  await withStore(
    (store, config) =>
      attendRun(store, config, flags, (options) =>
        startRun(source, {
          ...options,
          ...newRunOptions(config),
          goal,
          variables,
          cwd,
          simulate,
          worktree,
          snapshots,
          logsRoot,
        }),
      ),
    { workspace: cwd, flags },
  );
}
