import { RunError } from "@attractor/pipeline";
import { WorkflowNotFoundError } from "@temporalio/client";
import { WORKFLOW_ID_PREFIX, WORKFLOW_TYPE } from "../protocol.js";
import { type ClientContext, memoOf, RunTracker } from "./run-tracker.js";

const ID_LENGTH = 14;
const MOST_LISTED = 200;

/** Begins to watch the run that an id, the start of one, or `last` names. */
export async function trackRun(context: ClientContext, reference: string): Promise<RunTracker> {
  const what = reference === "last" ? "There are no runs" : `There is no run "${reference}"`;
  const missing = new RunError("not_found", `${what} in Temporal at ${context.address}.`);
  if (!/^([\da-f]+|last)$/.test(reference)) throw missing;
  const ids =
    reference.length === ID_LENGTH ? [reference] : await search(context, reference === "last" ? "" : reference);
  const [id] = ids;
  if (id === undefined) throw missing;
  if (ids.length > 1 && reference !== "last") {
    const some = ids.slice(0, 5).join(", ");
    throw new RunError("not_found", `More than one id starts with "${reference}" (${some}). Type more of it.`);
  }
  return RunTracker.open(context, id).catch((error: unknown) => {
    throw error instanceof WorkflowNotFoundError ? missing : error;
  });
}

/** Newest first. Temporal lists every open workflow before any closed one, so it is asked for both. */
async function search({ client }: ClientContext, prefix: string): Promise<string[]> {
  const startedAt = new Map<string, number>();
  const ours = `WorkflowType = '${WORKFLOW_TYPE}' AND WorkflowId STARTS_WITH '${WORKFLOW_ID_PREFIX}${prefix}'`;
  for (const status of ["= 'Running'", "!= 'Running'"]) {
    let count = 0;
    const query = `${ours} AND ExecutionStatus ${status}`;
    for await (const { memo, status } of client.workflow.list({ query, pageSize: MOST_LISTED })) {
      const notice = memoOf(memo);
      if (notice && status.name !== "FAILED") startedAt.set(notice.run.id, notice.startedAt);
      if (++count === MOST_LISTED) break;
    }
  }
  return [...startedAt].sort(([, a], [, b]) => b - a).map(([id]) => id);
}
