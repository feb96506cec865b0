import type { DashboardFold } from "../folds/dashboard-fold.js";
import { type Attempt, statusOf } from "../folds/dashboard-fold.js";
import type { RunRoute } from "../navigation/route.js";

/** A node that has not been visited has no attempt. */
export interface Selection {
  readonly node: string;
  readonly attempt?: Attempt;
}

/** What the address names; or, if it names nothing, the stage that matters most just now. */
export function selectionOf(
  fold: DashboardFold,
  route: Pick<RunRoute, "stage" | "attempt">,
  failedNode?: string,
): Selection | undefined {
  const latestAt = (node?: string): Attempt | undefined => fold.nodes.get(node ?? "")?.attempts.at(-1);
  const named = fold.attempts.get(route.attempt ?? -1);
  if (!named && route.stage !== undefined) return { node: route.stage, attempt: latestAt(route.stage) };
  const attempt = named ?? latestAt(failedNode) ?? followed(fold);
  return attempt && { node: attempt.node, attempt };
}

function followed({ active, attempts }: DashboardFold): Attempt | undefined {
  const live =
    active.find((attempt) => statusOf(attempt) === "waiting") ?? active.find(({ branches }) => branches.length === 0);
  if (live) return live;
  const all = [...attempts.values()];
  const isStopped = ({ status, branches }: Attempt): boolean =>
    (status === "paused" || status === "interrupted") && branches.length === 0;
  const hasActivity = ({ transcript, journalId }: Attempt): boolean =>
    transcript.entries.length > 0 || journalId !== undefined;
  return all.findLast(isStopped) ?? all.findLast(hasActivity) ?? all.at(-1);
}
