// Where a fork of a run's failed items begins, and what it need not do again.
import { fellShort, succeeded } from "../engine/join-outcome.js";
import { branchKey } from "../engine/kept.js";
import { isSuccess, type Outcome } from "../engine/outcome.js";
import type { BranchesKept, BranchResult, KeptBranch, KeptStage, Notice, StageOrder } from "../engine/protocol.js";
import { branchCount, branchId, branchName, type Cursor, initialState, MAIN, type RunState } from "../engine/state.js";
import { runningOrder, runningOrders, step } from "../engine/step.js";
import { nodeOf } from "../language/graph/edges.js";
import { kindOf } from "../language/graph/node-kinds.js";
import type { Pipeline, PipelineNode } from "../language/graph/pipeline.js";
import type { RunRecord, StageWork } from "./records.js";

export interface FailedItems {
  /** The attempt of the outermost parallel node around the first of them. */
  readonly serial: number;
  readonly event: BranchesKept;
  /** The item whose landing was cut short, so that the workspace may have a part of it. */
  readonly halfLanded?: string;
}

/** One visit to a parallel node. */
interface Visit {
  readonly node: PipelineNode;
  readonly serial: number;
  readonly branches: readonly Branch[];
  /** With `workspace=merge`, the work of its sound branches has been brought in. */
  merged?: boolean;
  /** How many attempts of the run had changed a file when it gathered its branches. */
  changesByThen?: number;
}

interface Branch {
  readonly key: string;
  /** Its item as JSON. A fixed branch has none. */
  readonly item?: string;
  result?: BranchResult;
  /** Its latest attempt at each node, and its latest visit to each parallel node, oldest first. */
  readonly stages: Map<string, KeptStage>;
  readonly visits: Map<string, Visit>;
  /** How a run before this one handed it over. */
  inherited?: KeptBranch;
}

/** Takes a run through its own pipeline once more. It gives nothing if no item failed. */
export function failedItems(pipeline: Pipeline, records: readonly RunRecord[]): FailedItems | undefined {
  const tree = new BranchTree(pipeline);
  for (const record of records) if (record.type === "step") tree.add(record);
  const { main, state, unclaimed } = tree;
  const first = failingVisits(main)[0];
  if (!first) return undefined;

  const again = new Set(first.branches.filter((branch) => !isSound(branch)).map(({ item }) => item));
  // Other lists are made anew, and what was done for their items may rest on work that is now to be done again.
  const stillHolds = (branch: Branch): boolean => branch.item !== undefined && !isOnlyCheck(pipeline, branch);
  const isOutdated = (first.changesByThen ?? Infinity) < tree.changes;
  const later = [...main.visits.values()].filter(({ serial }) => serial > first.serial);
  const kept = [
    ...keptIn(first, (branch) => !(isOutdated && isOnlyCheck(pipeline, branch)), stillHolds),
    ...later.flatMap((visit) => keptIn(visit, (branch) => stillHolds(branch) && !again.has(branch.item), stillHolds)),
  ];
  const branches = [...unclaimed.values(), ...kept.map((branch) => handOver(pipeline, branch))];
  return {
    serial: first.serial,
    event: { type: "branches_kept", branches, piloted: state.piloted },
    halfLanded: runningOrders(state).find(({ landing }) => landing?.step === "land")?.landing?.id,
  };

  function isSound(branch: Branch): boolean {
    const { result, stages } = branch;
    if (!result || result.status === "cancelled" || fellShort(result)) return false;
    const fellAtGate = [...stages.values()].some((stage) => isGate(pipeline, stage) && !isSuccess(stage.status));
    return !fellAtGate && failingVisits(branch).length === 0;
  }

  /** The sound branches whose work is in the workspace, also inside those that are to run again. */
  function keptIn(visit: Visit, wanted: Filter, wantedInside: Filter): Branch[] {
    return visit.branches
      .filter((branch) => hasLanded(visit, branch))
      .flatMap((branch) =>
        isSound(branch) && wanted(branch)
          ? branch
          : [...branch.visits.values()].flatMap((inner) => keptIn(inner, wantedInside, wantedInside)),
      );
  }
}

type Filter = (branch: Branch) => boolean;

/** Those of a branch's visits in which an item failed, at any depth, that no later node took on. */
function failingVisits({ visits }: Branch): Visit[] {
  return [...visits.values()].filter(({ node: { parallel }, branches }, index) => {
    if (parallel.failuresAreTaken && index < visits.size - 1) return false;
    if (parallel.joinPolicy === "first_success" && branches.some(({ result }) => result && succeeded(result)))
      return false;
    return branches.some(
      (branch) =>
        (branch.item !== undefined && branch.result && fellShort(branch.result)) || failingVisits(branch).length > 0,
    );
  });
}

/** Branches that compete are all run again, since the choice among them is made anew. */
function hasLanded({ node, merged }: Visit, { result, inherited }: Branch): boolean {
  const { workspace, joinPolicy } = node.parallel;
  if (workspace === "pick" || joinPolicy === "first_success") return false;
  if (workspace === "shared" || inherited) return true;
  const wasTaken = result !== undefined && (succeeded(result) || result.status === "skipped");
  return wasTaken && (workspace === "queue" || merged === true);
}

function isGate(pipeline: Pipeline, { node }: KeptStage): boolean {
  return pipeline.nodes.get(node)?.goalGate === true;
}

/** It passed a gate and changed nothing, so all that it did was to vouch for the files as they were. */
function isOnlyCheck(pipeline: Pipeline, branch: Branch): boolean {
  const stages = stagesWithin(branch);
  return stages.some((stage) => isGate(pipeline, stage)) && !stages.some(({ changed }) => changed);
}

function stagesWithin({ stages, visits }: Branch): KeptStage[] {
  return [...stages.values(), ...[...visits.values()].flatMap(({ branches }) => branches.flatMap(stagesWithin))];
}

function handOver(pipeline: Pipeline, branch: Branch): KeptBranch {
  const { key, result, stages, inherited } = branch;
  const { status = "success", reason, score } = result ?? {};
  const passed = stagesWithin(branch)
    .filter((stage) => isGate(pipeline, stage) && isSuccess(stage.status))
    .map(({ node, item }) => ({ gate: node, item }));
  return inherited ?? { key, end: { status, reason, score }, passed, stages: [...stages.values()] };
}

/** A run's branches, each inside the one that sent it out. */
class BranchTree {
  readonly state: RunState = initialState();
  readonly main: Branch = { key: "", stages: new Map(), visits: new Map() };
  /** What the run itself took over as a fork, and has not come to. */
  unclaimed = new Map<string, KeptBranch>();
  /** How many attempts have changed a file. */
  changes = 0;
  readonly #pipeline: Pipeline;
  readonly #byCursor = new Map([[MAIN, this.main]]);

  constructor(pipeline: Pipeline) {
    this.#pipeline = pipeline;
  }

  add({ event, work }: Extract<RunRecord, { type: "step" }>): void {
    if (event.type === "branches_kept") this.unclaimed = new Map(event.branches.map((kept) => [kept.key, kept]));
    if (event.type === "stage_finished") {
      const order = runningOrder(this.state, event.serial);
      if (work?.changes) this.changes++;
      if (order && !order.landing) this.#finish(order, event.outcome, work);
    }
    for (const notice of step(this.#pipeline, this.state, event).notices) this.#follow(notice);
  }

  #finish({ cursor, node, item, gather, given }: StageOrder, outcome: Outcome, work: StageWork | undefined): void {
    const branch = this.#byCursor.get(cursor);
    const visit = gather && branch?.visits.get(node);
    if (visit) {
      visit.merged = outcome.failureReason === given?.failureReason;
      visit.changesByThen = this.changes;
    }
    const { type } = nodeOf(this.#pipeline, node);
    if (kindOf(type).role === "passes" || (type === "parallel" && !gather)) return;
    const changed = work?.changes !== undefined || branch?.stages.get(node)?.changed;
    branch?.stages.delete(node);
    branch?.stages.set(node, { node, item, status: outcome.status, output: work?.output, changed });
  }

  #follow(notice: Notice): void {
    const branch = this.#byCursor.get(notice.cursor);
    if (!branch) return;
    if (notice.type === "parallel_started") this.#open(branch, this.state.cursors.get(notice.cursor));
    if (notice.type === "stage_failed" && notice.landing && notice.willRetry) {
      branch.stages.clear();
      branch.visits.clear();
    }
    if (notice.type !== "branch_completed") return;
    branch.result = notice;
    branch.inherited = notice.kept === undefined ? undefined : this.unclaimed.get(notice.kept);
    for (const stage of branch.inherited?.stages ?? []) branch.stages.set(stage.node, stage);
    this.unclaimed.delete(branch.key);
  }

  #open(parent: Branch, cursor: Cursor | undefined): void {
    const opened = cursor && branchesOf(cursor);
    if (!opened) return;
    const { node, serial } = opened.order;
    const branches = opened.branches.map(({ id, item }, index) => {
      const key = branchKey(parent.key, node, id, item);
      const branch: Branch = { key, item: JSON.stringify(item), stages: new Map(), visits: new Map() };
      this.#byCursor.set(branchId(serial, index), branch);
      return branch;
    });
    parent.visits.delete(node);
    parent.visits.set(node, { node: nodeOf(this.#pipeline, node), serial, branches });
  }
}

/** The branches that a cursor has just sent out. If none had anything to do, it is gathering them already. */
function branchesOf({
  phase,
}: Cursor): { order: StageOrder; branches: readonly Pick<BranchResult, "id" | "item">[] } | undefined {
  if (phase.type === "stage") return { order: phase.order, branches: phase.order.gather ?? [] };
  if (phase.type !== "forked") return undefined;
  const { fork } = phase;
  const branchAt = (_: unknown, index: number) => ({
    id: branchName(fork, index),
    item: fork.list?.items[index]?.value,
  });
  return { order: fork.order, branches: Array.from({ length: branchCount(fork) }, branchAt) };
}
