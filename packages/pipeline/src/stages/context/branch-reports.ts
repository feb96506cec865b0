import { clip } from "@attractor/agent/internal";
import * as z from "zod";
import type { Context } from "../../engine/context.js";

export const RESULTS_KEY = "parallel.results";
const OUTPUT_LENGTH = 100_000;

const reportSchema = z.object({
  id: z.string(),
  item: z.unknown().optional(),
  status: z.string(),
  output: z.string(),
  reason: z.string().optional(),
  score: z.number().optional(),
});

/** One entry of `parallel.results`. */
export type BranchReport = z.infer<typeof reportSchema>;

/** The latest parallel node's results, in the order of its edges or items. */
export function branchReports(context: Context): BranchReport[] {
  return z.array(reportSchema).safeParse(context.get(RESULTS_KEY)).data ?? [];
}

export function describeBranches(reports: readonly BranchReport[]): string {
  return reports
    .map(({ id, status, reason, output }) => [
      `### ${id}: ${status}`,
      reason,
      reason?.includes(output) ? "" : clip(output, OUTPUT_LENGTH),
    ])
    .map((lines) => lines.filter(Boolean).join("\n"))
    .join("\n\n");
}
