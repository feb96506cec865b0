import { deleteRun, RunError } from "@attractor/pipeline";
import { runsStillSince } from "@attractor/pipeline/internal";
import type { Store } from "@attractor/store";
import { type Command, InvalidArgumentError } from "commander";
import { jsonFlag } from "../flags/common.js";
import { RUN_ARGUMENT } from "../flags/run-flags.js";
import { parseTime } from "../flags/values.js";
import { namedRun } from "../run/named-run.js";
import { withStore } from "../settings/read-settings.js";
import { ExitStatus, UsageError } from "../terminal/errors.js";
import { print, printError, printJson } from "../terminal/print.js";

interface RemoveFlags {
  readonly olderThan?: number;
  readonly force?: boolean;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .argument("[id...]", RUN_ARGUMENT)
    .option("--older-than <time>", "every run that has been still for this long, such as 30d", parseAge)
    .option("--force", "also old runs that wait to be resumed, and worktrees with uncommitted changes")
    .addOption(jsonFlag("run that is deleted"))
    .action(remove);
}

/** A bare 30 would be seconds, as elsewhere, though whoever types it here means days. */
function parseAge(text: string): number {
  if (Number(text) > 0) throw new InvalidArgumentError(`Give it a unit, such as ${text.trim()}d.`);
  return parseTime(text);
}

function remove(ids: readonly string[], { olderThan, force, json }: RemoveFlags): Promise<void> {
  if ((ids.length === 0) === (olderThan === undefined)) throw new UsageError("Give either run ids or --older-than.");
  return withStore(async (store) => {
    const chosen =
      olderThan === undefined
        ? ids.map((id) => namedRun(store, id, "change"))
        : oldRuns(store, Date.now() - olderThan, force);
    if (chosen.length === 0) printError("There is no run to remove.");
    for (const id of chosen) {
      try {
        const runId = await deleteRun(store, id, { force });
        if (json) printJson({ runId, deleted: true });
        else print(`Removed ${runId}.`);
      } catch (error) {
        if (!(error instanceof RunError)) throw error;
        printError(`error: ${error.message}`);
        process.exitCode = ExitStatus.notStarted;
      }
    }
  });
}

function oldRuns(store: Store, time: number, force = false): string[] {
  const { stale, kept } = runsStillSince(store, time, { force });
  for (const { runId, status } of kept)
    printError(`Kept ${runId}, which is ${status} and can be resumed. --force removes it.`);
  return stale.map(({ runId }) => runId);
}
