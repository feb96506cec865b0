import { asText, contextValue } from "../../../engine/context.js";
import { succeeded } from "../../../engine/join-outcome.js";
import type { CursorView, RunPreview } from "../../../engine/preview.js";
import type { BranchResult, StageOrder } from "../../../engine/protocol.js";
import { clausesOf } from "../../../language/conditions/condition.js";
import { parseNumber } from "../../../language/conditions/evaluate-condition.js";
import { isDiamond, nodeOf } from "../../../language/graph/edges.js";
import type { Pipeline, PipelineEdge, PipelineNode } from "../../../language/graph/pipeline.js";
import { RESTART_COUNT, VISIT_COUNT } from "../../outcomes/key-flow.js";
import type { PossibleOutcomes } from "../../outcomes/possible-outcomes.js";

/** Says which of the engine's states have the same future, apart from goal gates and limits that only pause a run. */
export class Abstraction {
  /** For each node whose visits a condition counts, the count from which all higher ones are alike. */
  readonly visitCeilings = new Map<string, number>();
  readonly restartCeiling: number;
  readonly #pipeline: Pipeline;
  readonly #outcomes: PossibleOutcomes;

  constructor(pipeline: Pipeline, outcomes: PossibleOutcomes) {
    this.#pipeline = pipeline;
    this.#outcomes = outcomes;
    this.restartCeiling = ceilingOf(pipeline.edges, RESTART_COUNT);
    for (const node of pipeline.nodes.values()) {
      const ceiling = ceilingOf(node.edges, VISIT_COUNT);
      if (ceiling > 0) this.visitCeilings.set(node.id, ceiling);
    }
  }

  /** A copy to play on from, without the counts that no condition reads. */
  copy(run: RunPreview): RunPreview {
    return run.copy((visits) => this.#countedOf(visits));
  }

  identityOf(cursor: CursorView): unknown[] {
    const { branchIndex, gates, order, fork } = cursor;
    if (!order && !fork) return [branchIndex, cursor.node];
    const node = nodeOf(this.#pipeline, cursor.node);
    const { keys } = this.#outcomes;
    const kept = [...keys.readersAfter(node).keys()].filter(
      (key) => node.type === "parallel" || !keys.sets(node, key) || node.type === "wait.human",
    );
    return [
      branchIndex,
      node.id,
      gates,
      fork?.items,
      kept.map((key) => asText(contextValue(cursor.context, key))),
      this.#countedOf(cursor.visits).sort(),
      Math.min(cursor.restarts, this.restartCeiling),
      order && this.#stageIdentity(node, order),
      fork && [fork.edges.map(({ index }) => index), fork.started, this.#resultsIdentity(node, fork.results)],
      fork?.branches.map((branch) => this.identityOf(branch)),
    ];
  }

  /** Whether a condition can tell one attempt at this stage from the next. */
  countsRetries(node: PipelineNode): boolean {
    return this.#outcomes.keys.readersAfter(node).has(`internal.retry_count.${node.id}`);
  }

  #stageIdentity(node: PipelineNode, { given, gather, attempt, arrival }: StageOrder): unknown {
    if (!given) return attempt;
    const passedOn = isDiamond(node) && [arrival.origin, given.preferredLabel, given.suggestedNextIds];
    return [given.status, passedOn, arrival.branches !== undefined, gather && this.#resultsIdentity(node, gather)];
  }

  /** A join cares only for which kinds of ending there were, unless a condition asks for the winner or the failed items. */
  #resultsIdentity(node: PipelineNode, results: readonly BranchResult[]): string[] {
    const inDetail = this.#outcomes.asksForWinner(node) || this.#outcomes.asksForFailed(node);
    const racing = node.parallel.joinPolicy === "first_success";
    const kinds = results.map((result) => {
      const { id, item, status, lostBranches = false } = result;
      if (inDetail) return `${id} ${asText(item)} ${status} ${lostBranches}`;
      if (lostBranches && !racing) return "lost branches";
      return succeeded(result) || (status === "skipped" && !racing) ? "sound" : status.replace("retry", "fail");
    });
    return [...new Set(kinds)].sort();
  }

  #countedOf(visits: CursorView["visits"]): [string, number][] {
    const counted: [string, number][] = [];
    for (const [id, count] of visits) {
      const ceiling = this.visitCeilings.get(id);
      if (ceiling !== undefined) counted.push([id, Math.min(count, ceiling)]);
    }
    return counted;
  }
}

/** Two more than the highest number that a counter is compared with, so that a count which gets there is unbounded. */
function ceilingOf(edges: readonly PipelineEdge[], counter: string): number {
  const clauses = edges.flatMap(({ condition }) => (condition ? clausesOf(condition) : []));
  return clauses
    .filter(({ key }) => key === counter)
    .map((clause) => Math.ceil((clause.type === "compare" && parseNumber(clause.value)) || 0) + 2)
    .reduce((highest, ceiling) => Math.max(highest, ceiling), 0);
}
