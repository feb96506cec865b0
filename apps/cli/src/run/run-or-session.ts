// For the commands that take a run or a session alike: `diff`, `undo` and `redo`.
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { findSession } from "@attractor/agent";
import { sessionsIn } from "@attractor/agent/internal";
import type { Runs } from "@attractor/pipeline";
import type { Store } from "@attractor/store";
import { UsageError } from "../terminal/errors.js";
import { namedRun, type RunsContext, runOrSession } from "./open-runs.js";

export interface NamedSession {
  readonly store: Store;
  readonly sessionId: string;
}

/** What an argument names. `last` is this folder's latest session, if that is more recent than the project's runs. */
export async function namedRunOrSession(
  runs: Runs,
  context: RunsContext,
  given: string,
  use: "read" | "change",
): Promise<{ readonly runId: string } | NamedSession> {
  const latest = given === "last" && context.store ? await sessionSinceLastRun(runs, context.store) : undefined;
  const id = latest ?? (await namedRun(runs, given, use));
  const found = await runOrSession(runs, context, id);
  if ("run" in found) return { runId: found.run.runId };
  const { id: sessionId, parentId } = findSession(found.store, id);
  if (parentId !== undefined) throw new UsageError(`${sessionId} is a part of ${parentId}. Name that instead.`);
  return { store: found.store, sessionId };
}

async function sessionSinceLastRun(runs: Runs, store: Store): Promise<string | undefined> {
  const run = await runs.latest({ folder: ".", userHome: homedir(), skipEndedSimulations: false });
  const [session] = sessionsIn(store, realpathSync("."));
  const ranAt = run && !run.isElsewhere ? (store.find(run.runId)?.updatedAt ?? 0) : 0;
  return session && session.updatedAt > ranAt ? session.id : undefined;
}
