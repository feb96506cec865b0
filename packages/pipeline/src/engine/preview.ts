// What would happen if a stage ended in a given way. Nothing here changes a real run.

import { isDiamond, nodeOf } from "../language/graph/edges.js";
import type { Pipeline, PipelineEdge, PipelineNode } from "../language/graph/pipeline.js";
import { atDiamond, chooseRoute, type Route, type RouteInput } from "./choose-route.js";
import { applyUpdates, type Context } from "./context.js";
import type { Item } from "./items.js";
import { isFailure, type Outcome } from "./outcome.js";
import type { BranchResult, Ending, EngineEvent, Notice, StageOrder } from "./protocol.js";
import { afterLastAttempt, wantsRetry } from "./retry-stage.js";
import { type Cursor, type Fork, initialState, MAIN, type RunState } from "./state.js";
import { runningOrder, runningOrders, step } from "./step.js";

/** A stage that is about to end. */
export interface PreviewedStage {
  readonly pipeline: Pipeline;
  readonly node: PipelineNode;
  readonly order: StageOrder;
  readonly context: Context;
  readonly visits: ReadonlyMap<string, number>;
}

/** Where an outcome leads. */
export interface RoutePreview {
  /** The route out of the stage, and then out of each diamond that follows. */
  readonly routes: readonly (Route & { readonly from: PipelineNode })[];
  /** The next stage that does something, unless the way ends before one. */
  readonly to?: PipelineNode;
  /** It arrives there as a failure that nothing has excused. */
  readonly failing: boolean;
}

/** Follows an outcome of a stage's last attempt through any diamonds. */
export function previewRoute(
  { pipeline, node, order, visits, ...stage }: PreviewedStage,
  outcome: Outcome,
): RoutePreview {
  const context = new Map(stage.context);
  applyUpdates(context, outcome.contextUpdates);
  let input: RouteInput = { pipeline, node, origin: node, outcome, context, visits, inBranch: order.cursor !== MAIN };
  if (wantsRetry(input)) input = { ...input, outcome: afterLastAttempt(input) };
  const failed = isFailure(input.outcome.status);
  const routes: RoutePreview["routes"][number][] = [];
  while (!routes.some(({ from }) => from === input.node)) {
    const route = chooseRoute(input);
    if (!route) break;
    routes.push({ ...route, from: input.node });
    const to = nodeOf(pipeline, route.to);
    if (!isDiamond(to)) return { routes, to, failing: failed && route.rule !== "continue" };
    input = atDiamond(input, route);
  }
  return { routes, failing: failed };
}

/** Where a cursor stands, with the branches that it waits for. */
export interface CursorView {
  /** Which of its parallel node's branches it is. */
  readonly branchIndex?: number;
  readonly node: string;
  readonly context: Context;
  readonly visits: ReadonlyMap<string, number>;
  readonly restarts: number;
  /** The parallel nodes that it is inside. */
  readonly forks: readonly string[];
  /** For an item, the goal gates that it has come to, and whether it has satisfied each. */
  readonly gates?: readonly (readonly [gate: string, satisfied: boolean])[];
  /** The stage that it is running, or else the branches that it has sent out. With neither, it waits to enter its node. */
  readonly order?: StageOrder;
  readonly fork?: {
    readonly edges: readonly PipelineEdge[];
    readonly items?: readonly Item[];
    readonly started: number;
    readonly results: readonly BranchResult[];
    readonly branches: readonly CursorView[];
  };
}

/** Limits only pause a run, so a preview lifts them. This one still ends a loop that has no stage in it. */
export const LIFTED_LIMIT = 10_000;

/** Stands in for the list of unsatisfied gates. It notes each change and stays empty, so exits stay open. */
class GateLog extends Map<string, Outcome> {
  readonly changes: [string, boolean][] = [];

  override set(gate: string): this {
    this.changes.push([gate, false]);
    return this;
  }

  override delete(gate: string): boolean {
    this.changes.push([gate, true]);
    return false;
  }
}

/** A run that can be copied at any point and taken on in every way. Its caller keeps track of goal gates. */
export class RunPreview {
  readonly pipeline: Pipeline;
  readonly #state: RunState;
  readonly #gates = new GateLog();

  constructor(pipeline: Pipeline, state: RunState = initialState()) {
    this.pipeline = pipeline;
    this.#state = { ...state, unsatisfiedGates: this.#gates };
  }

  get running(): StageOrder[] {
    return runningOrders(this.#state);
  }

  get cursorCount(): number {
    return this.#state.cursors.size;
  }

  get ending(): Ending | undefined {
    return this.#state.ending;
  }

  /** The goal gates that have ended since it was made or copied, in order, and whether each is now satisfied. */
  get gateChanges(): (readonly [gate: string, satisfied: boolean])[] {
    return this.#gates.changes.filter(([id]) => nodeOf(this.pipeline, id).goalGate);
  }

  /** Each goal gate of a `for_each` that an item has come to, with the items that have left it unsatisfied. */
  get gatesOfItems(): [gate: string, items: string[]][] {
    return Array.from(this.#state.gatesOfItems ?? [], ([gate, items]) => [gate, [...items.keys()]]);
  }

  cursor(id: string = MAIN): CursorView | undefined {
    const cursor = this.#state.cursors.get(id);
    return cursor && viewOf(this.#state, cursor);
  }

  laneOf(cursor: string): string {
    return laneOf(this.#state, cursor);
  }

  /** A copy that has forgotten its counts, but for the visits that `keep` gives back. */
  copy(keep: (visits: CursorView["visits"]) => Iterable<[string, number]>): RunPreview {
    const state = this.#state;
    const cursors = new Map<string, Cursor>();
    for (const [id, cursor] of state.cursors) {
      const { phase, context, visits, item } = cursor;
      cursors.set(id, {
        ...cursor,
        visits: new Map(keep(visits)),
        failuresInARow: new Map(),
        context: new Map(context),
        item: item && { ...item, gates: new Map(item.gates) },
        phase: phase.type === "forked" ? { ...phase, fork: copyOf(phase.fork) } : phase,
      });
    }
    const [running, paused] = [new Map(state.running), new Map(state.paused)];
    const gatesOfItems = new Map(Array.from(state.gatesOfItems ?? [], ([gate, items]) => [gate, new Map(items)]));
    const forgotten = { executions: new Map(), queues: undefined };
    return new RunPreview(this.pipeline, { ...state, cursors, running, paused, gatesOfItems, ...forgotten });
  }

  start(): readonly Notice[] {
    return this.#step({ type: "started", maxVisits: LIFTED_LIMIT, noBrakes: true });
  }

  finish({ serial }: StageOrder, outcome: Outcome): readonly Notice[] {
    return this.#step({ type: "stage_finished", serial, outcome, random: 0 });
  }

  /** Ends the retry that has just been ordered, as if it were the last that its node allows. */
  finishRetries(outcome: Outcome): readonly Notice[] {
    const retry = runningOrder(this.#state, this.#state.lastSerial);
    const cursor = retry && this.#state.cursors.get(retry.cursor);
    if (!retry || !cursor) throw new Error("No retry has been ordered.");
    cursor.phase = { type: "stage", order: { ...retry, attempt: nodeOf(this.pipeline, retry.node).maxRetries + 1 } };
    return this.finish(retry, outcome);
  }

  /** Comes to the exit that it is at once more, this time with a gate unsatisfied. */
  refuseExit({ arrival }: StageOrder, gate: string): readonly Notice[] {
    const main = this.#state.cursors.get(MAIN);
    if (main) main.phase = { type: "arriving", arrival };
    this.#state.running.clear();
    Object.assign(this.#state, { unsatisfiedGates: new Map([[gate, { status: "fail" }]]) });
    const notices = this.#step({ type: "resumed", maxVisits: LIFTED_LIMIT, noBrakes: true });
    Object.assign(this.#state, { unsatisfiedGates: this.#gates });
    return notices;
  }

  #step(event: EngineEvent): readonly Notice[] {
    const notices = [...step(this.pipeline, this.#state, event).notices];
    // Here every branch lands, and at once.
    const landing = (): StageOrder | undefined =>
      this.#state.queues?.size ? this.running.find((order) => order.landing) : undefined;
    for (let order = landing(); order; order = landing()) {
      const landed = {
        type: "stage_finished",
        serial: order.serial,
        outcome: { status: "success" },
        random: 0,
      } as const;
      notices.push(...step(this.pipeline, this.#state, landed).notices);
    }
    return notices.filter((notice) => !("landing" in notice));
  }
}

function copyOf({ list, results, ...fork }: Fork): Fork {
  const copied = list && { ...list, setAside: [...list.setAside], returning: [...list.returning] };
  return { ...fork, list: copied, results: new Map(results) };
}

/** Names a cursor by the edges and items that began it and the branches around it, which unlike its id is the same in every run. */
export function laneOf(state: RunState, id: string): string {
  const { branch } = state.cursors.get(id) ?? {};
  const parent = branch && state.cursors.get(branch.parent);
  if (!branch || parent?.phase.type !== "forked") return "";
  const { edges, list } = parent.phase.fork;
  return `${laneOf(state, parent.id)}/${list ? `${edges[0]?.index}#${branch.index + 1}` : edges[branch.index]?.index}`;
}

function viewOf(state: RunState, { id, branch, phase, context, visits, restarts, forks, item }: Cursor): CursorView {
  const gates = item && Array.from(item.gates, ([gate, outcome]) => [gate, !outcome] as const);
  const common = { branchIndex: branch?.index, context, visits, restarts, forks, gates };
  if (phase.type === "arriving") return { ...common, node: phase.arrival.node };
  if (phase.type === "queued") return { ...common, node: forks.at(-1) ?? "" };
  if (phase.type === "stage") return { ...common, node: phase.order.node, order: phase.order };
  const { order, edges, list, started, results } = phase.fork;
  const branches = [...state.cursors.values()].flatMap((other) =>
    other.branch?.parent === id ? viewOf(state, other) : [],
  );
  return {
    ...common,
    node: order.node,
    fork: { edges, items: list?.items, started, results: [...results.values()], branches },
  };
}
