import { newRunOptions } from "@attractor/host/runs";
import type { Command } from "commander";
import { goalFlag, type InputFlags, PIPELINE_ARGUMENT, refuseStrayWords, varFlag } from "../flags/common.js";
import { addStartFlags, type StartFlags } from "../flags/run-flags.js";
import { findPipeline } from "../pipelines/find-pipeline.js";
import { announceDeliverables, readyMadeVariables } from "../pipelines/ready-made-inputs.js";
import { addTemporalStartFlags, type PlaceFlags, withRuns } from "../run/open-runs.js";

type RunFileFlags = StartFlags & PlaceFlags & InputFlags;

export function define(command: Command): void {
  refuseStrayWords(command, "A goal goes after --goal, in quotes, and a variable after --var.");
  command.argument("<file>", PIPELINE_ARGUMENT).addOption(goalFlag()).addOption(varFlag());
  addTemporalStartFlags(addStartFlags(command)).action(run);
}

async function run(file: string, flags: RunFileFlags): Promise<void> {
  const { goal, cwd, logsRoot } = flags;
  const { source, readyMade } = await findPipeline(file);
  const variables = readyMade ? readyMadeVariables(readyMade, flags) : flags.var;
  if (readyMade) announceDeliverables(readyMade, flags);
  await withRuns(
    flags,
    (runs, { config, launch }) =>
      launch(config, flags, (options) =>
        runs.start(source, { ...options, ...newRunOptions(config, flags), goal, variables, cwd, logsRoot }),
      ),
    { workspace: cwd, flags },
  );
}
