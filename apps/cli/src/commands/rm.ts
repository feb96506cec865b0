import { RunError, type RunStatus, type Runs } from "@attractor/pipeline";
import { type Command, InvalidArgumentError } from "commander";
import { jsonFlag } from "../flags/common.js";
import { RUN_ARGUMENT } from "../flags/run-flags.js";
import { parseTime } from "../flags/values.js";
import { addTemporalFlag, namedRun, type StoredRunFlags, withRuns } from "../run/open-runs.js";
import { ExitStatus, UsageError } from "../terminal/errors.js";
import { print, printError, printJson } from "../terminal/print.js";

const RESUMABLE: readonly RunStatus[] = ["paused", "interrupted", "queued"];

interface RemoveFlags extends StoredRunFlags {
  readonly olderThan?: number;
  readonly force?: boolean;
}

export function define(command: Command): void {
  addTemporalFlag(command)
    .argument("[id...]", RUN_ARGUMENT)
    .option("--older-than <time>", "every run that has been still for this long, such as 30d", parseAge)
    .option("--force", "also runs that hold the only copy of some work, and old runs that wait to be resumed")
    .addOption(jsonFlag("run that is deleted"))
    .action(remove);
}

/** A bare 30 would be seconds, as elsewhere, though whoever types it here means days. */
function parseAge(text: string): number {
  if (Number(text) > 0) throw new InvalidArgumentError(`Give it a unit, such as ${text.trim()}d.`);
  return parseTime(text);
}

function remove(ids: readonly string[], { olderThan, force, json, ...place }: RemoveFlags): Promise<void> {
  if ((ids.length === 0) === (olderThan === undefined)) throw new UsageError("Give either run ids or --older-than.");
  return withRuns(place, async (runs) => {
    const chosen =
      olderThan === undefined
        ? await Promise.all(ids.map((id) => namedRun(runs, id, "change")))
        : await oldRuns(runs, Date.now() - olderThan, force);
    if (chosen.length === 0) printError("There is no run to remove.");
    for (const id of chosen) {
      try {
        const runId = await runs.delete(id, { force });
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

/** The runs in which nothing has happened since a time. Those that wait to be resumed are kept, unless `force`. */
async function oldRuns(runs: Runs, time: number, force = false): Promise<string[]> {
  const old = (await runs.list()).filter(({ status, updatedAt }) => status !== "running" && updatedAt <= time);
  return old.flatMap(({ runId, status }) => {
    if (force || !RESUMABLE.includes(status)) return runId;
    printError(`Kept ${runId}, which is ${status} and can be resumed. --force removes it.`);
    return [];
  });
}
