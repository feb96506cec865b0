import { type Journal, MemoryJournal } from "@attractor/store";
import { MAIN } from "../engine/state.js";
import type { Pipeline } from "../graph/pipeline.js";
import type { History, StageReport } from "./history.js";
import { Ledger } from "./ledger.js";
import type { RunRecord } from "./records.js";
import { RunError } from "./run-error.js";

/** A run as it was just before one of its stages. */
export interface ForkPoint {
  readonly node: string;
  /** The records up to then, as the given pipeline decides them. */
  readonly records: readonly RunRecord[];
  readonly snapshot?: string;
  readonly commit?: string;
  readonly warnings: readonly string[];
}

/** The visits of the stage that `node` or `node@N` names. */
export function visitsOf(history: History, reference: string): StageReport[] {
  const firstAttempts = [...history.stages.values()].filter(({ attempt }) => attempt === 1);
  const named = (id: string): StageReport[] => firstAttempts.filter(({ node }) => node === id);
  const [, id = "", number] = /^(.*)@(\d+)$/s.exec(reference) ?? [];
  const visits =
    named(reference).length > 0 ? named(reference) : named(id).filter((_, index) => index + 1 === Number(number));
  if (visits.length > 0) return visits;
  const visited = [...new Set(history.path)].join(", ");
  throw new RunError("not_found", `The run has no stage "${reference}". It visited: ${visited}.`);
}

export function forkPoint(journal: Journal<RunRecord>, history: History, pipeline: Pipeline, from: string): ForkPoint {
  const wanted = visitsOf(history, from).at(-1)?.serial ?? 0;
  // Branches go on together, so a stage inside one is reached from the parallel node that the main cursor is at.
  const target = [...history.stages.values()].findLast(({ serial, cursor }) => serial <= wanted && cursor === MAIN);
  if (!target) throw new RunError("not_found", `The run has no stage "${from}".`);

  const copy = new MemoryJournal<RunRecord>(journal.id, [history.started]);
  const ledger = new Ledger(pipeline, copy, () => undefined);
  let commit: string | undefined;
  for (const { record } of journal.read()) {
    if (record.type === "snapshot") ledger.append(record);
    if (record.type !== "step") continue;
    // The original run paid for these stages, and their sessions are its own.
    ledger.step(record.event, record.work && { ...record.work, costUsd: undefined, sessionId: undefined });
    commit = record.work?.commit ?? commit;
    if (record.notices.some((notice) => notice.type === "stage_started" && notice.serial === target.serial)) break;
  }
  const inBranch = `${from} is in a parallel branch, so the fork begins at ${target.node}.`;
  return {
    node: target.node,
    records: copy.read(1).map(({ record }) => record),
    snapshot: target.changes?.before ?? ledger.history.snapshots?.after ?? history.snapshots?.before,
    commit,
    warnings: target.serial === wanted ? [] : [inBranch],
  };
}
