import { resumeRun } from "@attractor/pipeline";
import { Command } from "commander";
import { resumeSession } from "../agent/resume-session.js";
import { jsonFlag } from "../flags/common.js";
import { addModelFlags, addRunFlags, type RunFlags } from "../flags/run-flags.js";
import { addSessionFlags, type SessionFlags } from "../flags/session-flags.js";
import { attendRun } from "../run/attend-run.js";
import { namedRun } from "../run/named-run.js";
import { settingsOfRun } from "../run/run-settings.js";
import { readSettings, withStore } from "../settings/read-settings.js";
import { attendRemoteRun } from "../temporal/attend-remote-run.js";
import { addTemporalFlag, type TemporalFlag } from "../temporal/with-temporal.js";
import { UsageError } from "../terminal/errors.js";

export function define(command: Command): void {
  command.argument("<id>", "a run's or a session's id, the start of it, or `last` for this project's latest run");
  addModelFlags(command).addOption(jsonFlag("event"));
  addTemporalFlag(addRunFlags(command.optionsGroup("For a run:")));
  addSessionFlags(command.optionsGroup("For a session:"));
  command.optionsGroup("Options:").action(resume);
}

function resume(given: string, flags: RunFlags & SessionFlags & TemporalFlag): Promise<void> {
  if (flags.temporal !== undefined) {
    refuseForeignFlags(given, "run", flags);
    return attendRemoteRun(flags.temporal, readSettings({ flags }), flags, (runs, options) =>
      runs.resume(given, options),
    );
  }
  return withStore((store) => {
    const id = namedRun(store, given, "attend");
    const kind = id === "last" ? "run" : store.find(id)?.kind;
    if (kind === undefined)
      throw new UsageError(`There is no run or session "${id}". \`attractor runs\` lists the runs.`);
    refuseForeignFlags(id, kind, flags);
    return kind === "run"
      ? attendRun(store, settingsOfRun(store, id, flags), flags, (options) => resumeRun(id, options))
      : resumeSession(store, id, flags);
  });
}

function refuseForeignFlags(id: string, kind: string, flags: object): void {
  const foreign = (kind === "run" ? addSessionFlags : addRunFlags)(new Command()).options;
  const misplaced = foreign.find((option) => option.attributeName() in flags);
  if (misplaced) throw new UsageError(`${misplaced.long} does not apply to ${id}, which is a ${kind}.`);
}
