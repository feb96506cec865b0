import type { ParallelSettings } from "../language/graph/pipeline.js";
import { failure, isFailure, isSuccess, type Outcome } from "./outcome.js";
import type { BranchResult } from "./protocol.js";

/** How many failed items a join's reason names, and how much it says of each. */
const ITEMS_NAMED = 20;
const ITEM_REASON_LENGTH = 400;

export function succeeded({ status }: Pick<BranchResult, "status">): boolean {
  return status !== "cancelled" && isSuccess(status);
}

/** Whether a branch failed, or ended with a parallel node of its own that lost some. */
export function fellShort({ status, lostBranches }: Pick<BranchResult, "status" | "lostBranches">): boolean {
  return lostBranches === true || (status !== "cancelled" && isFailure(status));
}

/** What a parallel node's branches come to, by its policy. */
export function joinOutcome(settings: ParallelSettings, branches: readonly BranchResult[]): Outcome {
  const { joinPolicy, forEach, failuresAreTaken } = settings;
  const flawed = branches.filter(fellShort);
  const isMet = joinPolicy === "first_success" ? branches.some(succeeded) : flawed.length === 0;
  if (isMet || branches.length === 0) return { status: "success" };
  if (flawed.length === 0) return failure("no branch succeeded");
  const reason =
    forEach === undefined
      ? `${flawed.length} of ${branches.length} branches failed${flawed.map(lineOf).join("")}`
      : `${flawed.length} of ${branches.length} items failed${describeItems(flawed)}`;
  const allFailed = branches.every(({ status }) => status !== "cancelled" && isFailure(status));
  const partial = joinPolicy === "wait_all" && (!allFailed || failuresAreTaken);
  return partial ? { status: "partial_success", failureReason: reason } : failure(reason);
}

/** An item's reason on one line, without the output that it quotes. */
export function briefReason(reason: string, length: number): string {
  const line = reason.replace(/\n.*\n```[\s\S]*/, "").replace(/\s+/g, " ");
  return line.length > length ? `${line.slice(0, length).toWellFormed()}...` : line;
}

function describeItems(flawed: readonly BranchResult[]): string {
  const lines = flawed
    .slice(0, ITEMS_NAMED)
    .map((item) => lineOf({ ...item, reason: briefReason(item.reason ?? "", ITEM_REASON_LENGTH) }));
  return lines.join("") + (flawed.length > ITEMS_NAMED ? `\n- and ${flawed.length - ITEMS_NAMED} more` : "");
}

function lineOf({ id, reason }: BranchResult): string {
  return `\n- ${id}: ${reason}`;
}
