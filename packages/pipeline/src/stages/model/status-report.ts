import { readFileSync } from "node:fs";
import { clip, messageOf } from "@attractor/agent/internal";
import * as z from "zod";
import { failure, isFailure, type Outcome } from "../../engine/outcome.js";
import { modelMayReport, outcomeOfWord, routeLabel } from "../../engine/routes.js";
import { decodeText } from "../../language/text/decode-text.js";
import { statusFieldAliases } from "../../language/text/dialects.js";
import { isVerificationKey } from "../../record/verification.js";
import type { StageFolder } from "../../workspace/run-folder/stage-folder.js";
import { statAt } from "../../workspace/stat-at.js";
import type { Stage } from "../context/handler.js";

export type ReportingStage = Pick<Stage, "pipeline" | "node">;

const REASON_LENGTH = 600;
const MAX_FILE_BYTES = 10 * 1024 * 1024;

const reportSchema = z.object({
  outcome: z.string().trim().min(1),
  preferred_label: z.string().nullish(),
  suggested_next_ids: z.array(z.string()).nullish(),
  context_updates: z.record(z.string(), z.unknown()).nullish(),
  notes: z.string().nullish(),
  failure_reason: z.string().nullish(),
  failure_class: z.string().nullish(),
});

/** An object's fields under our names, whatever their case and whichever runner's spelling they have. */
export function reportFields(report: unknown): Record<string, unknown> | undefined {
  if (typeof report !== "object" || report === null || Array.isArray(report)) return undefined;
  const aliases = new Map(Object.entries(statusFieldAliases));
  const fields = Object.entries(report).map(([key, value]): [string, unknown] => [key.trim().toLowerCase(), value]);
  const aliased = fields.map(([key, value]) => [aliases.get(key) ?? key, value]);
  return Object.fromEntries([...aliased, ...fields]);
}

/** Reads a report in the shape of `status.json`. One that cannot be read is a failure, never a guess. */
export function outcomeOfReport({ pipeline, node }: ReportingStage, report: unknown, source: string): Outcome {
  const { data, error } = reportSchema.safeParse(reportFields(report) ?? report);
  if (!data) {
    const problems = error.issues.map(({ path, message }) => [...path, message].join(": "));
    return failure(`${source} is malformed (${problems.join("; ")})`);
  }
  const named = outcomeOfWord(pipeline, node, data.outcome);
  const label = data.preferred_label?.trim();
  const failureClass = data.failure_class ?? (isFailure(named.status) ? "" : undefined);
  const updates = Object.entries(data.context_updates ?? {}).filter(([key]) => !isVerificationKey(key));
  return {
    status: named.status,
    preferredLabel: named.preferredLabel ?? (label ? (routeLabel(pipeline, node, label) ?? label) : undefined),
    suggestedNextIds: data.suggested_next_ids ?? undefined,
    contextUpdates: {
      ...(failureClass !== undefined && { failure_class: failureClass }),
      ...Object.fromEntries(updates),
    },
    notes: data.notes ?? undefined,
    failureReason: named.failureReason ?? (data.failure_reason || undefined),
  };
}

/** A model's outcome as it counts. `text` is what the model said with it, which explains a failure that has no notes. */
export function asVerdict({ pipeline, node }: ReportingStage, outcome: Outcome, text = ""): Outcome {
  const { status, failureReason, notes } = outcome;
  const why = failureReason || notes || clip(text.trim(), REASON_LENGTH);
  if (!modelMayReport(pipeline, node, status)) {
    const shortfall = status === "skipped" ? "the model skipped its task" : "the model did only part of its task";
    return { ...outcome, ...failure(why ? `${shortfall}: ${why}` : shortfall), verdict: true };
  }
  if (status !== "fail" || failureReason || notes) return { ...outcome, verdict: true };
  return { ...outcome, failureReason: why || "that was the model's verdict", verdict: true };
}

/** What was reported in the stage's folder, unless it was also `said` outright. A failure in either place stands. */
export function reportedOutcome(
  stage: ReportingStage & { readonly files: StageFolder },
  said?: Outcome,
): Outcome | undefined {
  const reports = [said, ...stage.files.reportFiles.map((path) => readStatusFile(stage, path))];
  return reports.find((report) => report && isFailure(report.status)) ?? reports.find(Boolean);
}

/** The outcome in a status file, if there is such a file. */
export function readStatusFile(stage: ReportingStage, path: string): Outcome | undefined {
  const source = `its status file ${path}`;
  const stats = statAt(path);
  if (!stats) return undefined;
  if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return failure(`${source} is not a file of at most 10 MB`);
  try {
    return outcomeOfReport(stage, JSON.parse(decodeText(readFileSync(path))), source);
  } catch (error) {
    return failure(`${source} is malformed (${messageOf(error)})`);
  }
}
