import { isFailure } from "../../engine/outcome.js";
import { nodeOf } from "../../language/graph/edges.js";
import type { Pipeline } from "../../language/graph/pipeline.js";
import { DEFAULT_MAX_FAILURES_IN_A_ROW, DEFAULT_MAX_VISITS } from "../../language/graph/pipeline.js";
import type { Evidence } from "./rules/rule.js";
import type { StageEnd } from "./space/move.js";

/** What ends a loop. A `condition` leads out of it; the other two pause the run. */
export interface LoopBound {
  readonly kind: "max_visits" | "failures_in_a_row" | "condition";
  readonly node: string;
  /** The most visits that the node gets. */
  readonly visits: number;
}

/** A node in one lane, and where runs go from it. */
export interface FlowNode {
  readonly node: string;
  readonly next: Map<FlowNode, FlowEdge>;
  mostVisits: number;
}

interface FlowEdge {
  /** The one stage whose failure is the only way to make this hop, if there is such a stage. */
  onlyAfterFailureOf: string | undefined;
  /** For an edge that restarts the run, the most restarts that came before it. */
  mostRestarts?: number;
}

/** The hops that runs can make, lane by lane, and the limits on them. */
export class FlowGraph {
  readonly pipeline: Pipeline;
  readonly lanes = new Map<string, Map<string, FlowNode>>();
  readonly #evidence: Evidence;

  constructor(evidence: Evidence) {
    this.#evidence = evidence;
    this.pipeline = evidence.pipeline;
    for (const { stages, turnedBack } of evidence.possible) {
      if (turnedBack?.to !== undefined) this.#hop("", turnedBack.exit, turnedBack.to, turnedBack.exit);
      const [first] = stages;
      const failed = first && !first.given && isFailure(first.status ?? "success") ? first : undefined;
      for (const stage of stages) this.#add(stage, failed?.lane === stage.lane ? failed.node : undefined);
    }
  }

  /** The tightest bound on a stop's visits, while runs keep to the hops that pass the test. */
  boundOf(stop: FlowNode, isInLoop: (from: FlowNode, to: FlowNode) => boolean): LoopBound {
    const { node, mostVisits } = stop;
    const { visitCeilings, restartCeiling } = this.#evidence.positions.abstraction;
    const limit = nodeOf(this.pipeline, node).maxVisits ?? this.pipeline.bounds.maxVisits;
    const bounds: LoopBound[] = [{ kind: "max_visits", node, visits: limit ?? DEFAULT_MAX_VISITS }];
    if (limit === undefined && loopsOnlyByFailing(stop, isInLoop)) {
      bounds.push({ kind: "failures_in_a_row", node, visits: DEFAULT_MAX_FAILURES_IN_A_ROW });
    }
    if (this.#evidence.space.finished) {
      if (mostVisits < (visitCeilings.get(node) ?? 0)) bounds.push({ kind: "condition", node, visits: mostVisits });
      const restarts = [...stop.next]
        .filter(([to]) => isInLoop(stop, to))
        .map(([, hop]) => hop.mostRestarts ?? restartCeiling);
      const most = Math.max(0, ...restarts);
      if (most < restartCeiling) bounds.push({ kind: "condition", node, visits: most + 2 });
    }
    return tightest(bounds);
  }

  #add({ lane, node, visit, restarts, to, edge, sentBackTo }: StageEnd, failedStage: string | undefined): void {
    const stop = this.#stop(lane, node);
    stop.mostVisits = Math.max(stop.mostVisits, visit);
    if (to === undefined) return;
    const hop = this.#hop(lane, node, to, failedStage);
    if (sentBackTo !== undefined) this.#hop(lane, to, sentBackTo, to);
    const count = this.pipeline.edges[edge ?? -1]?.loopRestart ? restarts : Number.POSITIVE_INFINITY;
    hop.mostRestarts = Math.max(hop.mostRestarts ?? 0, count);
  }

  #hop(lane: string, from: string, to: string, failedStage: string | undefined): FlowEdge {
    const { next } = this.#stop(lane, from);
    const target = this.#stop(lane, to);
    const hop = next.get(target) ?? { onlyAfterFailureOf: failedStage };
    if (hop.onlyAfterFailureOf !== failedStage) hop.onlyAfterFailureOf = undefined;
    next.set(target, hop);
    return hop;
  }

  #stop(lane: string, node: string): FlowNode {
    const stops = this.lanes.get(lane) ?? new Map<string, FlowNode>();
    const stop = stops.get(node) ?? { node, next: new Map(), mostVisits: 0 };
    this.lanes.set(lane, stops.set(node, stop));
    return stop;
  }
}

export function tightest(bounds: readonly LoopBound[]): LoopBound {
  return bounds.reduce((best, bound) => (bound.visits < best.visits ? bound : best));
}

/** Whether every way round to a stop again has a hop that takes this stage's failure. */
function loopsOnlyByFailing(stop: FlowNode, isInLoop: (from: FlowNode, to: FlowNode) => boolean): boolean {
  const reached = new Set([stop]);
  for (const from of reached) {
    for (const [to, { onlyAfterFailureOf }] of from.next) {
      if (!isInLoop(from, to) || onlyAfterFailureOf === stop.node) continue;
      if (to === stop) return false;
      reached.add(to);
    }
  }
  return true;
}
