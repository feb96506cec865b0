// `undo` and `redo`, each of which takes the other back.

import { redoSession, undoSession } from "@attractor/agent";
import type { UndoneRun } from "@attractor/pipeline";
import { harmlessLine } from "@attractor/tui/text";
import type { Command } from "commander";
import { jsonFlag } from "../flags/common.js";
import { addTemporalFlag, type StoredRunFlags, withRuns } from "../run/open-runs.js";
import { type NamedSession, namedRunOrSession } from "../run/run-or-session.js";
import { UsageError } from "../terminal/errors.js";
import { print, printJson } from "../terminal/print.js";

type Action = "undo" | "redo";
type Files = Pick<UndoneRun, "restored" | "deleted" | "skipped">;
type Done = UndoneRun | (Files & { readonly sessionId: string; readonly status: string });

interface Flags extends StoredRunFlags {
  readonly force?: boolean;
}

const OPPOSITE = { undo: "redo", redo: "undo" } as const;
const PATHS_LISTED = 100;

export function define(command: Command): void {
  const action = command.name() === "redo" ? "redo" : "undo";
  addTemporalFlag(command)
    .argument("<id>", "a run's id or a session's, for its last turn; the start of one; or `last`")
    .option("--force", `also replace your own edits to the same files; \`${OPPOSITE[action]}\` brings them back`)
    .addOption(jsonFlag())
    .action(async (given: string, flags: Flags) => {
      const done = await takeBack(action, given, flags);
      if (flags.json) printJson(done);
      else print(describe(action, done).join("\n"));
    });
}

function takeBack(action: Action, given: string, flags: Flags): Promise<Done> {
  const { force } = flags;
  return withRuns(flags, async (runs, context) => {
    const named = await namedRunOrSession(runs, context, given, "change");
    return "runId" in named ? runs[action](named.runId, { force }) : takeBackTurn(named, action, force);
  });
}

async function takeBackTurn({ store, sessionId }: NamedSession, action: Action, force = false): Promise<Done> {
  const result = await { undo: undoSession, redo: redoSession }[action](store, sessionId, { force });
  if (result.status !== "conflict") return { sessionId, restored: [], deleted: [], skipped: [], ...result };
  throw new UsageError(
    `Somebody else may have changed these too: ${result.paths.join(", ")}. Nothing was touched. --force replaces them.`,
  );
}

function describe(action: Action, done: Done): string[] {
  const id = "runId" in done ? done.runId : done.sessionId;
  const skipped = [
    ...listed("Left as it is, as it cannot be restored:", done.skipped),
    ...("incomplete" in done ? ["The run took no snapshots for a part of its time. What it changed then stays."] : []),
  ];
  if ("status" in done && done.status === "unchanged")
    return ["No change of the last turn is recorded. The next undo takes back the turn before it."];
  if (done.restored.length + done.deleted.length === 0) return [...skipped, `There is nothing to ${action}.`];
  return [
    ...listed("Restored", done.restored),
    ...listed("Deleted", done.deleted),
    ...skipped,
    `To take this back: attractor ${OPPOSITE[action]} ${id}`,
  ];
}

function listed(what: string, paths: readonly string[]): string[] {
  const more = paths.length > PATHS_LISTED ? [`${paths.length - PATHS_LISTED} more, which --json lists`] : [];
  return [...paths.slice(0, PATHS_LISTED).map(harmlessLine), ...more].map((path) => `${what} ${path}`);
}
