import type { Claim, Store } from "@attractor/store";
import type { PipelineSource } from "../graph/pipeline.js";
import { findResumable } from "../journal/find-run.js";
import { historyOf } from "../journal/history.js";
import { isFinal } from "../journal/records.js";
import { RunError } from "../journal/run-error.js";
import type { Diagnostic } from "../lint/diagnostic.js";
import { claimRun } from "./claims.js";
import { openHost } from "./host.js";
import { mergeSettings } from "./merge-settings.js";
import { newRunOf, openNewRun } from "./new-run.js";
import type { ResumeOptions, RunOptions } from "./options.js";

/** Where a run waits, and for whom. */
export interface Queueing {
  readonly store: Store;
  readonly owner: string;
}

/** Checks a pipeline as `startRun` does, and journals the run as `queued`. `resumeRun` sets it going. */
export async function queueRun(
  input: string | PipelineSource,
  options: Omit<RunOptions, "answers"> & Queueing,
): Promise<{ readonly id: string; readonly diagnostics: readonly Diagnostic[] }> {
  const newRun = { ...(await newRunOf(input, options)), queued: true };
  const claims: Claim[] = [];
  try {
    const { journal, diagnostics } = await openNewRun(await openHost(options), (claim) => claims.push(claim), newRun);
    return { id: journal.id, diagnostics };
  } finally {
    for (const claim of claims) claim.release();
  }
}

/** Journals a run that has stopped as `queued`, with the settings that it is to be resumed with. */
export function requeueRun(reference: string, options: Omit<ResumeOptions, "answers"> & Queueing): void {
  const journal = findResumable(options.store, reference);
  const claim = claimRun(options.store, journal.id);
  try {
    const { settings, end } = historyOf(journal.read());
    if (end && isFinal(end.status)) {
      throw new RunError("conflict", `Run ${journal.id} has ended. Fork it to run a part of it again.`);
    }
    const record = { type: "run_queued", settings: mergeSettings(settings, options), owner: options.owner } as const;
    journal.append(record, { sync: true });
  } finally {
    claim.release();
  }
}
