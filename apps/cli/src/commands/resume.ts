import { Command } from "commander";
import { resumeSession } from "../agent/resume-session.js";
import { jsonFlag } from "../flags/common.js";
import { addModelFlags, addRunFlags, type RunFlags } from "../flags/run-flags.js";
import { addSessionFlags, type SessionFlags } from "../flags/session-flags.js";
import { continuing, settingsOfRun } from "../run/launch-run.js";
import { addTemporalFlag, namedRun, type PlaceFlags, runOrSession, withRuns } from "../run/open-runs.js";
import { UsageError } from "../terminal/errors.js";

export function define(command: Command): void {
  command.argument("<id>", "a run's or a session's id, the start of it, or `last` for this project's latest run");
  addModelFlags(command).addOption(jsonFlag("event"));
  addTemporalFlag(addFlagsForRun(command.optionsGroup("For a run:")));
  addSessionFlags(command.optionsGroup("For a session:"));
  command.optionsGroup("Options:").action(resume);
}

function addFlagsForRun(command: Command): Command {
  return addRunFlags(command).option("--force", "go on even if the run's own work has been taken back");
}

function resume(
  given: string,
  flags: RunFlags & SessionFlags & PlaceFlags & { readonly force?: boolean },
): Promise<void> {
  return withRuns(flags, async (runs, context) => {
    const id = await namedRun(runs, given, "control");
    const found = await runOrSession(runs, context, id);
    refuseForeignFlags(id, "run" in found ? "run" : "session", flags);
    if ("store" in found) return resumeSession(found.store, id, flags);
    const { run } = found;
    const isAmongItems = run.fans.some(({ endedAt }) => endedAt === undefined);
    await context.launch(
      settingsOfRun(run, flags),
      flags,
      (options) => runs.resume(run.runId, { ...continuing(run, options), force: flags.force }),
      isAmongItems ? runs.events(run.runId) : undefined,
    );
  });
}

function refuseForeignFlags(id: string, kind: string, flags: object): void {
  const foreign = (kind === "run" ? addSessionFlags : addFlagsForRun)(new Command()).options;
  const misplaced = foreign.find((option) => option.attributeName() in flags);
  if (misplaced) throw new UsageError(`${misplaced.long} does not apply to ${id}, which is a ${kind}.`);
}
