import type { PathChange } from "@attractor/agent";
import { succeeded } from "../engine/join-outcome.js";
import { failure, type Outcome } from "../engine/outcome.js";
import type { BranchResult } from "../engine/protocol.js";
import { nodeOf } from "../language/graph/edges.js";
import { asJson } from "../workspace/run-folder/files.js";
import { type BranchReport, describeBranches, RESULTS_KEY } from "./context/branch-reports.js";
import type { StageResult } from "./context/handler.js";
import { itemUpdates, RESULTS_FILE_KEY, summarizeItems } from "./context/item-results.js";
import { describeMerge, landBranches } from "./context/land-branches.js";
import type { StageContext } from "./context/stage-context.js";
import { asksModel } from "./context/stage-model.js";
import type { StageView } from "./context/stage-view.js";
import { closeQueue, runLanding } from "./landing.js";

const RANKS = ["success", "partial_success", "skipped", "retry", "fail", "cancelled"];

/** The engine runs the branches. This gathers what they said, and what they changed in their own workspaces. */
export async function runParallel(stage: StageContext): Promise<StageResult> {
  const { gather, landing, given = { status: "success" } } = stage.order;
  if (landing) return runLanding(stage, landing);
  if (!gather) return given;
  const { contextUpdates, output } = gathered(stage, gather);
  if (stage.node.parallel.forEach !== undefined) contextUpdates[RESULTS_FILE_KEY] = keepResults(stage, gather);
  const { workspace } = stage.node.parallel;
  if (workspace === "queue") await closeQueue(stage, gather);
  if (workspace === "shared" || workspace === "queue" || (workspace === "pick" && modelPicks(stage)))
    return { ...given, contextUpdates, output };
  const kept = workspace === "pick" ? [bestOf(gather)] : gather;
  return { ...(await adopt(stage, gather, kept, given)), contextUpdates, output };
}

/** What the branches said, for the stages that follow. */
export function gathered(
  stage: StageView,
  branches: readonly BranchResult[],
): { contextUpdates: Record<string, unknown>; output: string } {
  const reports = branches.map((branch) => reportOf(stage, branch));
  const winner = winnerUpdates(bestOf(branches));
  return stage.node.parallel.forEach === undefined
    ? { contextUpdates: { [RESULTS_KEY]: reports, ...winner }, output: describeBranches(reports) }
    : { contextUpdates: { ...itemUpdates(branches, reports), ...winner }, output: summarizeItems(reports) };
}

/** Writes all that the items said, and gives the file's path. */
function keepResults(stage: StageContext, branches: readonly BranchResult[]): string {
  const reports = branches.map((branch) => {
    const attempts = stage.trails.of(branch.cursor).recent;
    const stages = attempts.map(({ node, outcome, output, logs }) => ({ node, status: outcome.status, output, logs }));
    return Object.assign(reportOf(stage, branch), { stages });
  });
  return stage.files.keep("results.json", asJson(reports));
}

/** Brings the changes of the kept branches into the stage's workspace. Those of a branch that failed stay out. */
export async function adopt(
  stage: StageContext,
  branches: readonly BranchResult[],
  kept: readonly (BranchResult | undefined)[],
  outcome: Outcome,
): Promise<Outcome> {
  const wanted = new Set(kept);
  // The work of a branch that was taken over from an earlier run is there already.
  const own = branches.filter((branch) => branch.kept === undefined);
  const sound = own.filter((branch) => wanted.has(branch) && (succeeded(branch) || branch.status === "skipped"));
  const notes = outcome.notes ? [outcome.notes] : [];
  const report = (changes: readonly PathChange[]): void => void notes.push(...describeMerge(changes));
  const problem = await landBranches(stage, stage.workingCopy, { all: own, kept: sound, report });
  return problem === undefined ? { ...outcome, notes: notes.join("; ") || undefined } : failure(problem);
}

/** The best branch by status, then by `score`, then by id. */
export function bestOf(branches: readonly BranchResult[]): BranchResult | undefined {
  return branches.toSorted(
    (a, b) =>
      RANKS.indexOf(a.status) - RANKS.indexOf(b.status) ||
      (b.score ?? 0) - (a.score ?? 0) ||
      Number(a.id > b.id) - Number(a.id < b.id),
  )[0];
}

export function winnerUpdates(winner: BranchResult | undefined): Record<string, string> {
  return { "parallel.fan_in.best_id": winner?.id ?? "", "parallel.fan_in.best_outcome": winner?.status ?? "" };
}

/** Whether a fan-in that asks a model comes next, and so has the choice of a winner. */
function modelPicks({ pipeline, node, order }: StageContext): boolean {
  const id = node.parallel.join;
  if (id === undefined || order.joins.includes(id)) return false;
  const next = nodeOf(pipeline, id);
  return next.type === "parallel.fan_in" && asksModel(next);
}

function reportOf({ trails }: StageView, { cursor, id, item, status, reason, score }: BranchResult): BranchReport {
  const last = trails.of(cursor).recent.at(-1);
  return { id, item, status, reason, score, output: (last?.cursor === cursor && last.output) || "" };
}
