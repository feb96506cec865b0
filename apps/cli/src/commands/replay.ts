import { LocalRuns, replayRun } from "@attractor/pipeline";
import { replayText } from "@attractor/tui/views";
import type { Command } from "commander";
import { jsonFlag, PIPELINE_ARGUMENT } from "../flags/common.js";
import { RUN_ARGUMENT } from "../flags/run-flags.js";
import { parseText } from "../flags/values.js";
import { findPipeline } from "../pipelines/find-pipeline.js";
import { namedRun } from "../run/open-runs.js";
import { withStore } from "../settings/read-settings.js";
import { ExitStatus } from "../terminal/errors.js";
import { print, printJson } from "../terminal/print.js";

interface ReplayFlags {
  readonly pipeline?: string;
  readonly all?: boolean;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .argument("<id>", RUN_ARGUMENT)
    .option("--pipeline <file>", `replay through this: ${PIPELINE_ARGUMENT}`, parseText)
    .option("--all", "show each difference up to the first in routing, not only the first")
    .addOption(jsonFlag())
    .action(replay);
}

async function replay(id: string, { pipeline, all, json }: ReplayFlags): Promise<void> {
  const source = pipeline === undefined ? undefined : (await findPipeline(pipeline)).source;
  const { runId, stages, differences } = await withStore(async (store) =>
    replayRun(store, await namedRun(new LocalRuns(store), id), { source }),
  );
  const ok = differences.length === 0;
  if (!ok) process.exitCode = ExitStatus.failed;
  if (json) printJson({ runId, ok, stages, differences });
  else print(replayText({ runId, stages, differences }, { all }));
}
