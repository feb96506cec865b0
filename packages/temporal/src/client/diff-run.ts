import type { Changes, RunDiff } from "@attractor/pipeline";
import { attemptsNamed, attemptsOfItem, childHistories, diffOf, historyOf } from "@attractor/pipeline/internal/driver";
import { workspaceRef } from "../git/refs.js";
import type { RunTracker } from "./run-tracker.js";

/** What a run has changed on its branch, or what one stage did. The stages of a child run have snapshots instead. */
export async function diffRun(
  tracker: RunTracker,
  runId: string,
  stage?: string | number,
  item?: string,
): Promise<RunDiff> {
  const { mirror, heads, remote } = tracker;
  const { repository } = remote;
  const history = historyOf(mirror.journalOf(runId).read());
  const isChild = runId !== tracker.run.id;
  if (stage === undefined && item === undefined) {
    const tip = isChild ? undefined : heads.commits.get(workspaceRef(runId));
    const [after] = await repository.treesOf(tip ? [tip] : [], history.settings.remote?.folder);
    const whole = history.snapshots && { before: history.snapshots.before, after: after ?? history.snapshots.after };
    return diffOf(whole ? [[whole]] : [], repository.folder, history);
  }
  for (const [serial, changes] of isChild ? [] : await changesByStage(tracker, history.settings.remote?.folder)) {
    const attempt = history.stages.get(serial);
    if (attempt && attempt.status !== "cancelled") attempt.changes = changes;
  }
  if (item !== undefined) {
    return diffOf(
      [attemptsOfItem(history, item, stage).flatMap(({ changes }) => changes ?? [])],
      repository.folder,
      history,
    );
  }
  const attempts = attemptsNamed(history, childHistories(mirror.store, runId), stage ?? "");
  return diffOf(
    attempts.map(({ stage: { changes } }) => (changes ? [changes] : [])),
    repository.folder,
    history,
  );
}

/** The trees of the workspace before and after each stage that changed it, by the stage's serial. */
export async function changesByStage(tracker: RunTracker, folder = ""): Promise<Map<number, Changes>> {
  const stages = [...(await tracker.stageFiles())];
  const commits = stages.flatMap(([, { base, work }]) => [base, work]);
  const trees = await tracker.remote.repository.treesOf(commits, folder);
  const changes = new Map<number, Changes>();
  for (const [index, [serial]] of stages.entries()) {
    const [before, after] = trees.slice(2 * index, 2 * index + 2);
    if (before && after && before !== after) changes.set(serial, { before, after });
  }
  return changes;
}
