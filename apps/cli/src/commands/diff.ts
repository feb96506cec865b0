import { diffSession } from "@attractor/agent";
import { painterFor } from "@attractor/tui/text";
import { paintedDiff } from "@attractor/tui/views";
import type { Command } from "commander";
import { itemFlag, jsonFlag } from "../flags/common.js";
import { addTemporalFlag, namedRun, type StoredRunFlags, withRuns } from "../run/open-runs.js";
import { namedRunOrSession } from "../run/run-or-session.js";
import { printError, printJson } from "../terminal/print.js";

export function define(command: Command): void {
  addTemporalFlag(command)
    .argument("[id]", "a run's id or a session's; the start of one; or `last`", "last")
    .argument("[stage]", "only what this stage changed; STAGE@2 for its second visit")
    .addOption(itemFlag("only what this item changed"))
    .addOption(jsonFlag())
    .action(diff);
}

async function diff(
  id: string,
  stage: string | undefined,
  { json, item, ...place }: StoredRunFlags & { item?: string },
): Promise<void> {
  const changes = await withRuns(place, async (runs, context) => {
    if (stage !== undefined || item !== undefined) return runs.diff(await namedRun(runs, id), stage, { item });
    const named = await namedRunOrSession(runs, context, id, "read");
    return "runId" in named ? runs.diff(named.runId) : diffSession(named.store, named.sessionId);
  });
  if (json) printJson(changes);
  else if (changes.paths.length === 0) printError("No file was changed.");
  // In a pipe the diff stays exact, so that `git apply` takes it.
  else
    process.stdout.write(process.stdout.isTTY ? paintedDiff(changes.diff, painterFor(process.stdout)) : changes.diff);
}
