import { clip, fenced, tailOf } from "@attractor/agent/internal";
import { isStageStatus, isSuccess } from "../../engine/outcome.js";
import type { BranchResult } from "../../engine/protocol.js";
import { MAIN } from "../../engine/state.js";
import type { RunResult } from "../../record/events.js";
import { hasEnded, intervalsOf } from "../../record/intervals.js";
import type { StageReport } from "../../record/run-fold.js";
import { landBranches } from "../context/land-branches.js";
import type { ChildRun, StageContext } from "../context/stage-context.js";

const EVIDENCE_LENGTH = 4000;
const REPLY_LENGTH = 1500;

/** What a plan that failed leaves behind. */
export interface FailureReview {
  /** The subtasks that passed their checks, and whose changes are in the workspace. */
  readonly done: ReadonlySet<string>;
  readonly reason: string;
  /** The reason with its evidence, for the planner. */
  readonly account: string;
}

interface Failure {
  readonly reason: string;
  readonly more: string;
}

/** Finds out what a failed plan achieved, and merges the branches that a conflict between others held back. */
export async function reviewFailure(stage: StageContext, child: ChildRun, result: RunResult): Promise<FailureReview> {
  const latest = new Map([...child.history().stages.values()].map((report) => [report.node, report]));
  const done = new Set<string>();
  const failures: Failure[] = [];
  for (const report of latest.values()) {
    const { node, cursor, status } = report;
    const type = child.pipeline.nodes.get(node)?.type;
    if (type === "parallel" || type === "parallel.fan_in" || !isStageStatus(status)) continue;
    const failure = isSuccess(status)
      ? await mergeBranch(stage, child, { id: node, cursor, status })
      : await failureOf(child, report);
    if (failure) failures.push(failure);
    else done.add(node);
  }
  if (failures.length === 0) failures.push({ reason: result.reason ?? "the plan failed", more: "" });
  return {
    done,
    reason: failures.map(({ reason }) => reason).join("\n"),
    account: failures.map(({ reason, more }) => `${clip(reason, EVIDENCE_LENGTH)}\n${more}`.trim()).join("\n\n"),
  };
}

async function failureOf(child: ChildRun, { node, cursor, detail, serial }: StageReport): Promise<Failure> {
  const reason = `${node} failed: ${detail}`;
  if (child.pipeline.nodes.get(node)?.type === "verify")
    return { reason, more: "That is one of the checks which follow the last subtask." };
  const reply = tailOf(child.trails.latest(node)?.output ?? "", REPLY_LENGTH);
  const intervals = intervalsOf(child.history(), serial).filter(hasEnded);
  const diff = intervals.length > 0 && (await (await child.workingCopy.snapshots()).summarize(intervals)).diff;
  const more = [
    cursor === MAIN
      ? "Whatever it changed is still in the workspace."
      : "It worked in a copy, so none of its changes are in the workspace.",
    diff && `It had changed this:\n${fenced(clip(diff, EVIDENCE_LENGTH))}`,
    reply && `Its agent's last words:\n${fenced(reply)}`,
  ];
  return { reason, more: more.filter(Boolean).join("\n") };
}

/** A join merges all of its branches or none. One at a time, only those that really conflict are lost. */
async function mergeBranch(
  stage: StageContext,
  { workingCopy }: ChildRun,
  branch: BranchResult,
): Promise<Failure | undefined> {
  if (!workingCopy.hasCopy(branch)) return undefined;
  const conflict = await landBranches(stage, workingCopy, { all: [branch], kept: [branch] }, `merge:${branch.id}`);
  if (conflict === undefined) return undefined;
  const diff = clip(await workingCopy.diffOfCopy(branch), EVIDENCE_LENGTH);
  return {
    reason: `${branch.id} passed its checks, but ${conflict}`,
    more: `It must be done again on top of the others. This is what it had changed:\n${fenced(diff)}`,
  };
}
