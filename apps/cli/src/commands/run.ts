import { newRunOptions } from "@attractor/host";
import { startRun } from "@attractor/pipeline";
import type { Command } from "commander";
import { goalFlag, type InputFlags, PIPELINE_ARGUMENT, refuseStrayWords, varFlag } from "../flags/common.js";
import { addStartFlags, type StartFlags } from "../flags/run-flags.js";
import { parseText } from "../flags/values.js";
import { findPipeline } from "../pipelines/find-pipeline.js";
import { announceDeliverables, readyMadeVariables } from "../pipelines/ready-made-inputs.js";
import { attendRun } from "../run/attend-run.js";
import { readSettings, withStore } from "../settings/read-settings.js";
import { attendRemoteRun } from "../temporal/attend-remote-run.js";
import type { TemporalFlag } from "../temporal/with-temporal.js";
import { UsageError } from "../terminal/errors.js";

interface RunFileFlags extends StartFlags, TemporalFlag, InputFlags {
  readonly remote?: string;
  readonly queue?: string;
}

export function define(command: Command): void {
  refuseStrayWords(command, "A goal goes after --goal, in quotes, and a variable after --var.");
  command.argument("<file>", PIPELINE_ARGUMENT).addOption(goalFlag()).addOption(varFlag());
  addStartFlags(command)
    .optionsGroup("On Temporal workers:")
    .option("--temporal <address>", "the Temporal server, such as localhost:7233", parseText)
    .option("--remote <git-url>", "the git remote through which the workspace travels", parseText)
    .option("--queue <name>", "the queue of the stages that name none (default: attractor)", parseText)
    .optionsGroup("Options:")
    .action((file: string, flags: RunFileFlags) =>
      flags.temporal === undefined ? run(file, flags) : runOnTemporal(file, flags.temporal, flags),
    );
}

async function run(file: string, flags: RunFileFlags): Promise<void> {
  const { goal, cwd, logsRoot } = flags;
  if (flags.remote ?? flags.queue) throw new UsageError("--remote and --queue need --temporal.");
  const { source, variables } = await pipelineOf(file, flags);
  await withStore(
    (store, config) =>
      attendRun(store, config, flags, (options) =>
        startRun(source, { ...options, ...newRunOptions(config, flags), goal, variables, cwd, logsRoot }),
      ),
    { workspace: cwd, flags },
  );
}

async function runOnTemporal(file: string, address: string, flags: RunFileFlags): Promise<void> {
  const { goal, cwd, remote } = flags;
  if (remote === undefined)
    throw new UsageError("--temporal needs --remote, a git remote that the workers can push to.");
  if (flags.logsRoot !== undefined) throw new UsageError("--logs-root does not apply to a run on Temporal.");
  const { source, variables } = await pipelineOf(file, flags);
  const config = readSettings({ workspace: cwd, flags });
  const { queue, heartbeat_timeout: heartbeatTimeoutMs } = config.settings.temporal;
  const own = { goal, variables, cwd, remote, queue, heartbeatTimeoutMs };
  await attendRemoteRun(address, config, flags, (runs, options) =>
    runs.start(source, { ...options, ...newRunOptions(config, flags), ...own }),
  );
}

async function pipelineOf(file: string, flags: RunFileFlags) {
  const { source, readyMade } = await findPipeline(file);
  const variables = readyMade ? readyMadeVariables(readyMade, flags) : flags.var;
  if (readyMade) announceDeliverables(readyMade, flags);
  return { source, variables };
}
