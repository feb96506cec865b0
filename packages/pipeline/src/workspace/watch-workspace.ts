import { messageOf } from "@attractor/agent/internal";
import { canChangeFiles } from "../language/graph/node-kinds.js";
import { historyOf } from "../record/history.js";
import { type Changes, runFormat } from "../record/records.js";
import type { ActiveStage } from "../stages/active-stage.js";
import { Guard } from "./protect.js";

export interface Watched {
  readonly changes?: Changes;
  /** Why the stage fails, if it touched protected files. */
  readonly violation?: string;
}

/** Starts watching a stage's workspace. The returned function says what the stage did to it. */
export async function watchWorkspace(stage: ActiveStage): Promise<() => Promise<Watched>> {
  const { run, node, order, workspace } = stage;
  if (node.type === "wait.human") run.workspaceHistory.forgetLatest(workspace);
  const forking = node.type === "parallel" && !order.gather;
  if (run.settings.simulate || forking || !canChangeFiles(node.type)) return () => Promise.resolve({});

  stage.guard = stage.protect.length > 0 ? await Guard.open(stage) : undefined;
  const found = await snapshot(stage, "latest");
  const before = stage.recall<string>("before") ?? found;
  if (before !== undefined) stage.note("before", before);
  return async () => {
    const violation = await stage.guard?.close();
    const addedTests = [...new Set([...(stage.guard?.addedTests ?? []), ...testsAddedByChild(stage)])];
    if (addedTests.length > 0) stage.usage = { ...stage.usage, addedTests };
    const after = await snapshot(stage, "take");
    return { violation, changes: before && after && before !== after ? { before, after } : undefined };
  };
}

function testsAddedByChild({ run, node, order }: ActiveStage): Iterable<string> {
  const journalId = run.ledger.history.stages.get(order.serial)?.journalId;
  const sharesFolder = journalId !== undefined && node.manager.childWorkdir === undefined;
  const child = sharesFolder ? run.store.journal(runFormat, journalId) : undefined;
  return child ? historyOf(child.read()).addedTests : [];
}

/** The history is a convenience, so a run goes on without it. */
async function snapshot(stage: ActiveStage, how: "latest" | "take"): Promise<string | undefined> {
  const { run, workspace } = stage;
  if (!run.settings.snapshots || run.workspaceHistory.broken) return undefined;
  const id = await run.workspaceHistory[how](workspace).catch((error: unknown) => {
    run.workspaceHistory.broken = true;
    stage.warn(
      `The workspace's history is off from here on, so diff and fork will not see later stages: ${messageOf(error)}`,
    );
  });
  if (!id) return undefined;
  if (workspace === run.settings.cwd && id !== run.ledger.history.snapshots?.after)
    run.ledger.append({ type: "snapshot", id, outside: how === "latest" || undefined });
  return id;
}
