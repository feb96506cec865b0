import { statSync } from "node:fs";
import { resolve } from "node:path";
import { type RunReport, readPipelineSource } from "@attractor/pipeline";
import { type Command, Option } from "commander";
import {
  cwdFlag,
  goalFlag,
  type InputFlags,
  jsonFlag,
  logsRootFlag,
  PIPELINE_ARGUMENT,
  varFlag,
} from "../flags/common.js";
import { addModelFlags, addRunFlags, RUN_ARGUMENT, type RunFlags } from "../flags/run-flags.js";
import { parseText } from "../flags/values.js";
import { findPipeline } from "../pipelines/find-pipeline.js";
import { continuing, settingsOfRun } from "../run/launch-run.js";
import { addTemporalFlag, namedRun, type PlaceFlags, withRuns } from "../run/open-runs.js";
import { warn } from "../settings/read-settings.js";
import { UsageError } from "../terminal/errors.js";

interface ForkFlags extends RunFlags, InputFlags, PlaceFlags {
  readonly from?: string;
  readonly failed?: boolean;
  readonly pipeline?: string;
  readonly cwd?: string;
  readonly force?: boolean;
}

export function define(command: Command): void {
  command
    .argument("<id>", RUN_ARGUMENT)
    .option("--from <stage>", "the stage to run again: its latest visit, or STAGE@2 for its second")
    .addOption(new Option("--failed", "run only the failed items again, on the run's result").conflicts("from"))
    .option("--pipeline <file>", `go on with this: ${PIPELINE_ARGUMENT}`, parseText)
    .addOption(goalFlag())
    .addOption(varFlag())
    .addOption(cwdFlag("an empty folder to restore the files into, in place of the run's workspace"))
    .option("--force", "also replace your own edits to the files that it takes back; `undo` brings them back");
  addTemporalFlag(addRunFlags(addModelFlags(command)))
    .addOption(logsRootFlag())
    .addOption(jsonFlag("event"))
    .action(fork);
}

async function fork(given: string, flags: ForkFlags): Promise<void> {
  const { from, failed, pipeline, goal, var: variables, cwd, logsRoot, force } = flags;
  if (from === undefined && !failed) throw new UsageError("Say what to run again, with --from STAGE or --failed.");
  const source = pipeline === undefined ? undefined : (await findPipeline(pipeline)).source;
  await withRuns(flags, async (runs, { launch }) => {
    const run = await runs.read(await namedRun(runs, given, "change"));
    if (!source) await warnOfEdits(run);
    await launch(settingsOfRun(run, flags), flags, (options) =>
      runs.fork(run.runId, {
        ...continuing(run, options),
        from,
        failed,
        source,
        goal,
        variables,
        cwd,
        logsRoot,
        force,
      }),
    );
  });
}

/** A failure often advises an edit to the pipeline, and then a fork, which would pass over that edit. */
async function warnOfEdits({ source, cwd, worktree }: RunReport): Promise<void> {
  const file = resolve(worktree?.repository ?? cwd, source.path);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return;
  const now = await readPipelineSource(file).catch(() => source);
  if (now.text === source.text) return;
  warn(`The fork uses ${source.path} as it was when the run began. To use it as it is now, add --pipeline ${file}`);
}
