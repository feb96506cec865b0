import { failure } from "../../engine/outcome.js";
import type { RunResult } from "../../record/events.js";
import type { RunScope } from "../../runs/run-scope.js";
import type { ActiveStage } from "../active-stage.js";
import type { StageResult } from "../handler.js";
import { type Conduct, openChildRun, resultOfEnd } from "../supervised-run.js";
import { notTakenOver, progressIn, progressUpdate } from "./progress.js";
import { reviewFailure } from "./review-failure.js";

/** Runs the latest plan's pipeline as a child. If that fails, it notes what is finished, for the next plan. */
export async function runWorkStage(stage: ActiveStage, conduct: Conduct): Promise<StageResult> {
  const progress = progressIn(stage.context);
  const { plan, dot, number } = progress;
  if (!plan) return failure("no plan has been made");
  const source = { path: `<plan ${number}>`, text: dot, files: {}, children: {} };
  const child = openChildRun(stage, source, { variables: {}, worktree: stage.run.settings.worktree });
  const result = await conductWithin(stage, child, conduct);
  stage.usage = { costUsd: result.costUsd };
  if (result.status !== "fail") return resultOfEnd(result);

  const { done, reason, account } = await reviewFailure(stage, child, result);
  const finished = plan.subtasks.filter(({ id }) => done.has(id));
  const contextUpdates = progressUpdate({
    ...progress,
    finished: [...notTakenOver(progress.finished, plan.subtasks), ...finished],
    unfinished: plan.subtasks.filter(({ id }) => !done.has(id)),
    setback: account,
    tried: number,
  });
  return { ...failure(reason), output: reason, contextUpdates };
}

async function conductWithin({ signal, node }: ActiveStage, child: RunScope, conduct: Conduct): Promise<RunResult> {
  const stop = (): void => child.halt({ status: "cancelled", reason: `${node.id} stopped it.` });
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);
  try {
    return await conduct(child);
  } finally {
    signal.removeEventListener("abort", stop);
  }
}
