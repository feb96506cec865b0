import { InMemoryJournal, type Journal } from "@attractor/store";
import { MAIN, type RunState } from "../engine/state.js";
import type { Pipeline } from "../language/graph/pipeline.js";
import { failedItems } from "./failed-items.js";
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
  /** The fork begins on the files as the run left them, which `snapshot` and `commit` then are. */
  readonly onResult?: true;
  readonly warnings: readonly string[];
}

/** What to run again: all from one stage on, or the failed items. Exactly one of the two is given. */
export interface ForkTarget {
  /** A node, for its latest visit; or `node@2` for its second. */
  readonly from?: string;
  /** Runs again only the items of a `for_each` that did not succeed, on the files as the run left them. */
  readonly failed?: boolean;
}

/** `pipeline` is the fork's. For failed items, `original` is the one that the run had. */
export function forkPoint(
  journal: Journal<RunRecord>,
  history: History,
  { pipeline, original = pipeline }: { readonly pipeline: Pipeline; readonly original?: Pipeline },
  { from, failed = false }: ForkTarget,
): ForkPoint {
  if (failed === (from !== undefined))
    throw new RunError("not_ready", "A fork needs either `from`, the stage to run again, or `failed`, but not both.");
  const records = Array.from(journal.read(), ({ record }) => record);
  const run = { id: journal.id, history, records };
  return from === undefined ? atFailedItems(run, pipeline, original) : beforeStage(run, pipeline, from);
}

interface RecordedRun {
  readonly id: string;
  readonly history: History;
  readonly records: readonly RunRecord[];
}

function beforeStage(run: RecordedRun, pipeline: Pipeline, from: string): ForkPoint {
  const { history, records } = run;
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

  const { state, inherited } = inherit(run, pipeline, records.slice(0, indexOfOrder(records, target.serial) + 1));
  const snapshots = records.filter((record) => record.type === "snapshot");
  const seen = inherited.filter((record) => record.type === "snapshot").length;
  // The stage's own first look at the workspace comes after it was ordered, and is part of how it found things.
  const first = snapshots[seen]?.outside ? seen : Math.max(0, seen - 1);
  const inBranch = `${from} belongs to a parallel node, so the fork begins at ${target.node}.`;
  return {
    node: target.node,
    serial: target.serial,
    state,
    records: inherited,
    snapshot: snapshots[first]?.id,
    commit: lastCommit(inherited),
    warnings: target.serial === wanted ? [] : [inBranch],
  };
}

/** The fork goes back to the parallel node, so an edited pipeline may do anything else with the items. */
function atFailedItems(run: RecordedRun, pipeline: Pipeline, original: Pipeline): ForkPoint {
  const { id, history, records } = run;
  const failed = failedItems(original, records);
  const node = failed && history.stages.get(failed.serial)?.node;
  if (!failed || node === undefined) throw new RunError("not_found", `Run ${id} has no failed item.${adviceFor(run)}`);
  if (failed.halfLanded !== undefined) {
    const problem = `Run ${id} was stopped while ${failed.halfLanded} was landing.`;
    throw new RunError("not_ready", `${problem} Finish that first, with \`attractor resume ${id}\`.`);
  }
  if (pipeline.nodes.get(node)?.type !== "parallel")
    throw new RunError(
      "diverged",
      `The failed items are those of ${node}, and this pipeline has no such parallel node.`,
    );

  const index = indexOfOrder(records, failed.serial);
  const [ordering, ...later] = records.slice(index);
  const commit = lastCommit(records);
  // The result counts as made before the node began, so `diff` shows it and undoing the fork leaves it.
  const { state, inherited } = inherit(run, pipeline, [
    ...records.slice(0, index),
    ...later.filter(({ type }) => type === "snapshot"),
    { type: "step", event: failed.event, notices: [] },
    ...(ordering?.type === "step" ? [{ ...ordering, work: ordering.work && { ...ordering.work, commit } }] : []),
  ]);
  const snapshot = history.snapshots?.after;
  return { node, serial: failed.serial, state, records: inherited, snapshot, commit, onResult: true, warnings: [] };
}

function adviceFor({ id, history: { end } }: RecordedRun): string {
  if (end?.status === "success") return "";
  if (end?.status !== "fail") return ` To go on with it: attractor resume ${id}`;
  return ` It failed at ${end.failedNode}. To run that stage again, fork it with --from.`;
}

function indexOfOrder(records: readonly RunRecord[], serial: number): number {
  return records.findIndex(
    (record) =>
      record.type === "step" &&
      record.notices.some((notice) => notice.type === "stage_started" && notice.serial === serial),
  );
}

function lastCommit(records: readonly RunRecord[]): string | undefined {
  return records.flatMap((record) => (record.type === "step" && record.work?.commit) || []).at(-1);
}

/** What a fork takes over of these records, and the state that its pipeline comes to by them. */
function inherit(
  { id, history }: RecordedRun,
  pipeline: Pipeline,
  records: readonly RunRecord[],
): { state: RunState; inherited: RunRecord[] } {
  const copy = new InMemoryJournal<RunRecord>(id, [history.started]);
  const ledger = new Ledger(pipeline, copy, () => undefined);
  for (const record of records) {
    if (record.type === "snapshot" || (record.type === "remark" && record.remark.type === "plan_made"))
      ledger.append(record);
    // A fork on Temporal is given only the snapshots that its steps name.
    if (record.type === "changed" && !history.settings.remote) ledger.append(record);
    // The original run paid for these stages, and their sessions and snapshots are its own.
    const itsOwn = { costUsd: undefined, sessionId: undefined };
    if (record.type === "step") ledger.step(record.event, record.work && { ...record.work, ...itsOwn });
  }
  return { state: ledger.state, inherited: copy.read(1).map(({ record }) => record) };
}
