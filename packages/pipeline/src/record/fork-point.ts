import { InMemoryJournal, type Journal } from "@attractor/store";
import { MAIN, type RunState } from "../engine/state.js";
import type { Pipeline } from "../language/graph/pipeline.js";
import { visitsOf } from "./find-run.js";
import type { History } from "./history.js";
import { Ledger } from "./ledger.js";
import type { RunRecord } from "./records.js";
import { RunError } from "./run-error.js";

/** A run as it was just before one of its stages. */
export interface ForkPoint {
  readonly node: string;
  readonly serial: number;
  /** The engine's state, with that stage ordered. */
  readonly state: RunState;
  /** The records up to then, as the given pipeline decides them. */
  readonly records: readonly RunRecord[];
  /** The workspace as the stage found it, if the run took snapshots. */
  readonly snapshot?: string;
  readonly commit?: string;
  readonly warnings: readonly string[];
}

export function forkPoint(journal: Journal<RunRecord>, history: History, pipeline: Pipeline, from: string): ForkPoint {
  const wanted = visitsOf(history, from).at(-1)?.serial ?? 0;
  // Branches go on together, so a stage inside one is reached from the parallel node that the main cursor is at.
  const [last, before] = [...history.stages.values()]
    .filter(({ serial, cursor }) => serial <= wanted && cursor === MAIN)
    .reverse();
  // Nor can a fan-in stand alone if it has yet to bring in what its branches did in their own workspaces.
  const { workspace } = pipeline.nodes.get(before?.node ?? "")?.parallel ?? {};
  const unmerged = workspace === "pick" || (workspace === "merge" && before?.status === "fail");
  const target = unmerged && pipeline.nodes.get(last?.node ?? "")?.type === "parallel.fan_in" ? before : last;
  if (!target) throw new RunError("not_found", `The run has no stage "${from}".`);

  const copy = new InMemoryJournal<RunRecord>(journal.id, [history.started]);
  const ledger = new Ledger(pipeline, copy, () => undefined);
  let commit: string | undefined;
  const records = Array.from(journal.read(), ({ record }) => record);
  for (const record of records) {
    if (record.type === "snapshot" || (record.type === "remark" && record.remark.type === "plan_made"))
      ledger.append(record);
    // A fork on Temporal is given only the snapshots that its steps name.
    if (record.type === "changed" && !history.settings.remote) ledger.append(record);
    if (record.type !== "step") continue;
    // The original run paid for these stages, and their sessions and snapshots are its own.
    const itsOwn = { costUsd: undefined, sessionId: undefined };
    ledger.step(record.event, record.work && { ...record.work, ...itsOwn });
    commit = record.work?.commit ?? commit;
    if (record.notices.some((notice) => notice.type === "stage_started" && notice.serial === target.serial)) break;
  }
  const inherited = copy.read(1).map(({ record }) => record);
  const snapshots = records.filter((record) => record.type === "snapshot");
  const seen = inherited.filter((record) => record.type === "snapshot").length;
  // The stage's own first look at the workspace comes after it was ordered, and is part of how it found things.
  const first = snapshots[seen]?.outside ? seen : Math.max(0, seen - 1);
  const inBranch = `${from} belongs to a parallel node, so the fork begins at ${target.node}.`;
  return {
    node: target.node,
    serial: target.serial,
    state: ledger.state,
    records: inherited,
    snapshot: snapshots[first]?.id,
    commit,
    warnings: target.serial === wanted ? [] : [inBranch],
  };
}
