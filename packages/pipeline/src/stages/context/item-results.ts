// What the items of a `for_each` leave for the stages after its join. A list may be long, so only a file has it all.
import { clip } from "@attractor/agent/internal";
import { asText } from "../../engine/context.js";
import { fellShort } from "../../engine/join-outcome.js";
import type { BranchResult } from "../../engine/protocol.js";
import { nodeOf } from "../../language/graph/edges.js";
import { FAILED_KEY } from "../../language/graph/for-each.js";
import { type BranchReport, RESULTS_KEY } from "./branch-reports.js";
import type { StageView } from "./stage-view.js";

export const RESULTS_FILE_KEY = "parallel.results_file";

/** In characters: of one item's output in the context, and of a model's summary. */
const KEPT_LENGTH = 2000;
const SUMMARY_LENGTH = 20_000;
const SHORTEST_ENTRY = 200;

/** The context values of a join. `reports` has an entry for each of `branches`. */
export function itemUpdates(
  branches: readonly BranchResult[],
  reports: readonly BranchReport[],
): Record<string, unknown> {
  return {
    [RESULTS_KEY]: reports.map((report) =>
      report.output.length > KEPT_LENGTH ? { ...report, output: clip(report.output, KEPT_LENGTH) } : report,
    ),
    [FAILED_KEY]: branches.filter(fellShort).map(({ item }) => item),
  };
}

/** Counts the items by status, and then tells of as many as there is room for: first those that fell short. */
export function summarizeItems(reports: readonly BranchReport[]): string {
  if (reports.length === 0) return "The list had no items.";
  const counts = new Map<string, number>();
  for (const { status } of reports) counts.set(status, (counts.get(status) ?? 0) + 1);
  const tally = Array.from(counts, ([status, count]) => `${count} ${status}`).join(", ");
  const room = Math.max(SHORTEST_ENTRY, Math.floor(SUMMARY_LENGTH / reports.length));
  const entries: string[] = [];
  let left = SUMMARY_LENGTH;
  for (const { id, status, reason, output } of reports.toSorted((a, b) => Number(isSound(a)) - Number(isSound(b)))) {
    if (left <= 0) break;
    const detail = clip([reason, reason?.includes(output) ? "" : output].filter(Boolean).join("\n"), room);
    const entry = `### ${id}: ${status}\n${detail}`.trimEnd();
    entries.push(entry);
    left -= entry.length + 2;
  }
  const unshown = reports.length - entries.length;
  return [`${reports.length} items: ${tally}.`, ...entries, unshown > 0 && `${unshown} more are not shown.`]
    .filter(Boolean)
    .join("\n\n");
}

/** The file with all that the items of the latest `for_each` said. It is taken from the journal, which no model writes. */
export function resultsFile({ trails, order, pipeline }: StageView): string | undefined {
  const join = trails
    .of(order.cursor)
    .recent.findLast(({ node, branches }) => branches && nodeOf(pipeline, node).parallel.forEach !== undefined);
  return asText(join?.outcome.contextUpdates?.[RESULTS_FILE_KEY]) || undefined;
}

function isSound({ status }: BranchReport): boolean {
  return status === "success" || status === "cancelled";
}
