import type { RunRecord } from "@attractor/pipeline/internal/driver";
import { upsertMemo } from "@temporalio/workflow";
import type { Job, Notice, Receipt, Report } from "../protocol.js";
import type { Standing } from "./standing.js";

const RECEIPTS_KEPT = 16;
const REFUSAL_LENGTH = 8000;

/** Workers' clocks differ, and a journal's times never go back. */
export function append(standing: Standing, record: RunRecord, at = Date.now(), id?: string): void {
  standing.lastAt = Math.max(standing.lastAt, at);
  standing.rest = undefined;
  standing.tail.push({ at: standing.lastAt, record, id });
}

/** Takes in an activity's records, and lets go of those that it has put in the remote. */
export function takeReport(standing: Standing, { entries, saved, at }: Report): void {
  for (const entry of entries) append(standing, entry.record, entry.at, entry.id);
  standing.lastAt = Math.max(standing.lastAt, at);
  standing.tail = standing.tail.slice(Math.max(0, saved - standing.saved));
  standing.saved = Math.max(standing.saved, saved);
}

export function jobOf({ run, saved, tail, settings }: Standing): Job {
  return { run, saved, tail, chosenModels: settings.chosenModels };
}

export function acknowledge(standing: Standing, id: string, refusal?: string): void {
  const receipt: Receipt = { id, refusal: refusal?.slice(0, REFUSAL_LENGTH) };
  standing.receipts = [...standing.receipts.slice(1 - RECEIPTS_KEPT), receipt];
  announce(standing);
}

export function announce(standing: Standing): void {
  upsertMemo({ notice: noticeOf(standing) });
}

export function noticeOf({ run, startedAt, status, rest, receipts }: Standing): Notice {
  const isStopped = status !== "new" && status !== "running";
  return { run, startedAt, isStopped, rest, receipts };
}
