import { join } from "node:path";
import { messageOf } from "@attractor/agent/internal";
import { canChangeFiles } from "../language/graph/node-kinds.js";
import { historyOf } from "../record/history.js";
import { type Changes, runFormat } from "../record/records.js";
import type { StageContext } from "../stages/context/stage-context.js";
import { Guard } from "../workspace/protect.js";
import { namesTests, patternsOf } from "../workspace/protect-entries.js";
import type { RunScope } from "./run-scope.js";
import type { RunningStage } from "./running-stage.js";

export interface Watched {
  readonly changes?: Changes;
  /** Why the stage fails, if it touched protected files. */
  readonly violation?: string;
}

/** Starts watching a stage's workspace. The returned function says what the stage did to it. */
export async function watchWorkspace(run: RunScope, stage: RunningStage): Promise<() => Promise<Watched>> {
  const { node, order, workspace } = stage;
  if (node.type === "wait.human") run.workspaceHistory.forgetLatest(workspace);
  const forking = node.type === "parallel" && !order.gather;
  if (run.settings.simulate || forking || !canChangeFiles(node.type)) return () => Promise.resolve({});

  stage.guard = stage.protect.length > 0 ? await openGuard(run, stage) : undefined;
  const found = await snapshot(run, stage, "latest");
  const before = stage.recall<string>("before") ?? found;
  if (before !== undefined) stage.note("before", before);
  return async () => {
    const violation = await stage.guard?.close();
    const addedTests = [...new Set([...(stage.guard?.addedTests ?? []), ...testsAddedByChild(run, stage)])];
    if (addedTests.length > 0) stage.work = { ...stage.work, addedTests };
    const after = await snapshot(run, stage, "take");
    return { violation, changes: before && after && before !== after ? { before, after } : undefined };
  };
}

async function openGuard(run: RunScope, stage: StageContext): Promise<Guard> {
  const { node, folder, workingCopy, protect } = stage;
  await warnOfIdleGlobs(run, stage);
  return Guard.open({
    workspace: workingCopy,
    lists: protect,
    setAside: join(folder, "reverted"),
    memos: stage,
    isGate: node.type === "tool" && node.goalGate,
    addedEarlier: () => run.sharingFolder.flatMap(({ ledger }) => [...ledger.history.addedTests]),
    modelHasWorked: () => [...run.root.ledger.history.stages.values()].some(({ journalId }) => journalId),
  });
}

/** A misspelt glob guards nothing, and nobody would know. */
async function warnOfIdleGlobs({ checkedGlobs, environments }: RunScope, stage: StageContext): Promise<void> {
  const globs = new Set(stage.protect.flat().filter((entry) => !entry.startsWith("!") && !namesTests(entry)));
  for (const glob of [...globs].filter((unchecked) => !checkedGlobs.has(unchecked))) {
    checkedGlobs.add(glob);
    const matches = await Promise.all(
      patternsOf(glob).map((pattern) => environments.forAuthor.glob(pattern, stage.workspace)),
    );
    if (matches.flat().length === 0)
      stage.warn(`protect="${glob}" matches no file yet. Files that git ignores cannot be guarded.`);
  }
}

function testsAddedByChild(run: RunScope, { node, order }: StageContext): Iterable<string> {
  const journalId = run.ledger.history.stages.get(order.serial)?.journalId;
  const sharesFolder = journalId !== undefined && node.manager.childWorkdir === undefined;
  const child = sharesFolder ? run.store.journal(runFormat, journalId) : undefined;
  return child ? historyOf(child.read()).addedTests : [];
}

/** The history is a convenience, so a run goes on without it. */
async function snapshot(run: RunScope, stage: StageContext, how: "latest" | "take"): Promise<string | undefined> {
  const { workspace } = stage;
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
