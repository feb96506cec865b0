import { newRunOptions } from "@attractor/config";
import { startRun } from "@attractor/pipeline";
import type { Command } from "commander";
import { findPipeline } from "../find-pipeline.js";
import { collectPair } from "../flag-values.js";
import { readyMadeVariables } from "../ready-made-inputs.js";
import { attendRun } from "../run/attend-run.js";
import { addStartFlags, type StartFlags } from "../run/start-flags.js";
import { withStore } from "../with-store.js";

interface RunFileFlags extends StartFlags {
  readonly goal?: string;
  readonly var?: Record<string, string>;
  readonly simulate?: boolean;
}

export function define(command: Command): void {
  command
    .argument("<file>", "a pipeline's file, or the name of a ready-made one")
    .option("--goal <text>", "what the run is for, in place of the pipeline's goal")
    .option("--var <name=value>", "set a variable (repeatable)", collectPair)
    .option("--simulate", "walk the pipeline with no model, command or question");
  addStartFlags(command).action(run);
}

async function run(file: string, flags: RunFileFlags): Promise<void> {
  const { goal, cwd, simulate, worktree, snapshots, logsRoot } = flags;
  const { source, readyMade } = await findPipeline(file);
  const variables = readyMade ? readyMadeVariables(readyMade, flags) : flags.var;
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
