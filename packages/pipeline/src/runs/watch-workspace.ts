import { existsSync } from "node:fs";
import { join } from "node:path";
import { canChangeFiles } from "../language/graph/node-kinds.js";
import { historyOf } from "../record/history.js";
import { intervalsOf, spanOf } from "../record/intervals.js";
import { runFormat, type StageWork } from "../record/records.js";
import type { StageContext } from "../stages/context/stage-context.js";
import { Guard } from "../workspace/protect.js";
import { namesTests, patternsOf } from "../workspace/protect-entries.js";
import { stampOf } from "../workspace/stat-at.js";
import { findTampering, noteTampering } from "../workspace/tampered-files.js";
import type { RunScope } from "./run-scope.js";
import type { RunningStage } from "./running-stage.js";

export interface Watched extends Pick<StageWork, "changes" | "addedTests" | "unrestored"> {
  /** Why the stage fails, if it touched protected files. */
  readonly violation?: string;
}

/** Starts watching a stage's workspace. The returned function says what the stage did to it. */
export async function watchWorkspace(run: RunScope, stage: RunningStage): Promise<() => Promise<Watched>> {
  const { node, order, changes } = stage;
  const forking = node.type === "parallel" && !order.gather && !order.landing;
  if (run.settings.simulate || forking || !canChangeFiles(node.type)) return () => Promise.resolve({});

  await changes.open();
  stage.guard = stage.protect.length > 0 ? await openGuard(run, stage) : undefined;
  return async () => {
    const violation = await stage.guard?.enforce();
    await changes.close();
    const addedTests = [...new Set([...(stage.guard?.addedTests ?? []), ...testsAddedByChild(run, stage)])];
    return {
      violation,
      changes: spanOf(intervalsOf(run.ledger.history, order.serial)),
      addedTests: addedTests.length > 0 ? addedTests : undefined,
      unrestored: stage.guard?.unrestored,
    };
  };
}

async function openGuard(run: RunScope, stage: RunningStage): Promise<Guard> {
  const { node, folder, workingCopy, protect, changes } = stage;
  const histories = run.sharingFolder.map(({ ledger }) => ledger.history);
  await warnOfIdleGlobs(run, stage);
  return Guard.open({
    workspace: workingCopy,
    changes,
    lists: protect,
    setAside: join(folder, "reverted"),
    stage,
    isGate: stage.order.landing?.step === "check" || (node.type === "tool" && node.goalGate),
    seesOnlySource: run.root.remoteStage !== undefined,
    addedEarlier: () => histories.flatMap(({ addedTests }) => [...addedTests]),
    unrestoredEarlier: [
      ...histories.flatMap(({ unrestored }) => [...unrestored]),
      ...(await unrestoredByOtherRuns(run, workingCopy.path)),
    ],
    onUnrestored: (paths) =>
      noteTampering(run.store.home, { runId: run.root.id, workspace: run.settings.cwd }, workingCopy.path, paths),
    modelHasWorked: () => [...run.root.ledger.history.stages.values()].some(({ journalId }) => journalId),
  });
}

/** No run starts beside a test runner that another has tampered with, but one that had paused may go on there. */
async function unrestoredByOtherRuns({ store, root }: RunScope, workspace: string): Promise<[string, string][]> {
  const others = (await findTampering(store.home, workspace)).filter(({ runId }) => runId !== root.id);
  return others.flatMap(({ paths }) => paths).map((path) => [path, stampOf(join(workspace, path))]);
}

/** A misspelt glob guards nothing, and nobody would know. */
async function warnOfIdleGlobs({ checkedGlobs }: RunScope, stage: StageContext): Promise<void> {
  const globs = new Set(stage.protect.flat().filter((entry) => !entry.startsWith("!") && !namesTests(entry)));
  for (const glob of [...globs].filter((unchecked) => !checkedGlobs.has(unchecked))) {
    checkedGlobs.add(glob);
    if (existsSync(join(stage.workspace, glob.replace(/\/\*\*$/, "")))) continue;
    const patterns = patternsOf(glob);
    const found = await Promise.all(patterns.map((pattern) => stage.shells.files.glob(pattern, stage.workspace)));
    if (found.flat().length === 0 && !(await matchesIgnored(stage, patterns)))
      stage.warn(`protect="${glob}" matches no file yet.`);
  }
}

async function matchesIgnored({ workingCopy }: StageContext, patterns: string[]): Promise<boolean> {
  const { default: picomatch } = await import("picomatch");
  const matches = picomatch(patterns, { dot: true });
  const ignored = await (await workingCopy.snapshots()).ignoredPaths();
  return ignored.some((path) => matches(path) || patterns.some((pattern) => pattern.startsWith(`${path}/`)));
}

function testsAddedByChild(run: RunScope, { node, order }: StageContext): Iterable<string> {
  const journalId = run.ledger.history.stages.get(order.serial)?.journalId;
  const sharesFolder = journalId !== undefined && node.manager.childWorkdir === undefined;
  const child = sharesFolder ? run.store.journal(runFormat, journalId) : undefined;
  return child ? historyOf(child.read()).addedTests : [];
}
