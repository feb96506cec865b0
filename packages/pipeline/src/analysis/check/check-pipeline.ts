import type { Pipeline } from "../../language/graph/pipeline.js";
import { asksModel } from "../../stages/context/stage-model.js";
import { judgesInRound, mostRounds } from "../../stages/verification/plan.js";
import { explore } from "./explore.js";
import { FlowGraph } from "./flow-graph.js";
import { findLoops, type Loop } from "./loops.js";
import { mostCost } from "./most-stages.js";
import type { CheckFinding } from "./rules/rule.js";

/** What a pipeline can do. */
export interface CheckReport {
  /** Nothing was found. That proves something only if the check is also `complete`. */
  readonly ok: boolean;
  /** False if the check had to stop early. Its findings are still real, but there may be more. */
  readonly complete: boolean;
  readonly findings: readonly CheckFinding[];
  readonly loops: readonly Loop[];
  /** No run visits more LLM stages before a limit pauses it, child pipelines aside. Unknown if the check stopped early. */
  readonly mostLlmStages?: number;
  /** The same, with each retry counted, and each round of verification that the default settings allow. */
  readonly mostLlmAttempts?: number;
  /** No run has more judges look at work, by the same settings. */
  readonly mostJudges?: number;
}

/** Has the engine play a pipeline out over every outcome, label, answer and tested value. It does no I/O. */
export function checkPipeline(pipeline: Pipeline): CheckReport {
  const { evidence, findings, complete } = explore(pipeline);
  const flow = new FlowGraph(evidence);
  const bounds = evidence.space.finished &&
    evidence.positions.complete && {
      mostLlmStages: mostCost(flow, (node) => Number(asksModel(node))),
      mostLlmAttempts: mostCost(flow, (node) =>
        node.type === "codergen" ? mostRounds(node) : Number(asksModel(node)),
      ),
      mostJudges: mostCost(flow, (node) => mostRounds(node) * judgesInRound(node)),
    };
  return { ok: findings.length === 0, complete, findings, loops: findLoops(flow), ...bounds };
}
