import type { Pipeline } from "../graph/pipeline.js";
import { Effort } from "./effort.js";
import { Positions } from "./positions.js";
import { deadEdge } from "./rules/dead-edge.js";
import { failureIgnored } from "./rules/failure-ignored.js";
import { gateBypassed } from "./rules/gate-bypassed.js";
import { noExit } from "./rules/no-exit.js";
import { noRoute } from "./rules/no-route.js";
import type { CheckFinding, Evidence } from "./rules/rule.js";
import { search } from "./search.js";
import { buildStateSpace, type StateSpace } from "./state-space.js";

/** How much work an exploration may do. */
export interface Allowance {
  /** Steps of the engine. */
  readonly steps: number;
  /** States, while every unsatisfied gate is kept track of. Past this, only some are. */
  readonly exactStates: number;
  readonly states: number;
  /** Arcs that the rules may follow. */
  readonly arcs: number;
}

export interface Exploration {
  readonly evidence: Evidence;
  readonly findings: readonly CheckFinding[];
  readonly complete: boolean;
}

export const ALLOWANCE: Allowance = { steps: 300_000, exactStates: 2000, states: 100_000, arcs: 10_000_000 };
const RULES = [gateBypassed, failureIgnored, noRoute, deadEdge, noExit];

/**
 * Explores a pipeline exactly if that is cheap. The sets of unsatisfied gates can be too many; then it keeps track of
 * one gate at a time, then of two, until what real runs were seen to do is all that cannot be ruled out.
 */
export function explore(pipeline: Pipeline, allowance: Allowance = ALLOWANCE): Exploration {
  const positions = new Positions(pipeline, allowance.steps);
  const effort = new Effort(allowance.arcs);
  const exact = buildStateSpace(positions, Number.POSITIVE_INFINITY, allowance.exactStates);
  if (exact.finished) return judge(positions, exact, effort);

  let best = judge(positions, buildStateSpace(positions, 1, allowance.states), effort);
  for (let mostGates = 2; !best.complete && best.evidence.space.supposes && positions.complete; mostGates++) {
    const space = buildStateSpace(positions, mostGates, allowance.states);
    const next = space.finished ? judge(positions, space, effort) : undefined;
    if (!next || effort.exhausted) break;
    best = next;
  }
  return best;
}

function judge(positions: Positions, space: StateSpace, effort: Effort): Exploration {
  const real = [...search(space.openings)];
  const ways = space.supposes ? search(space.openings, { suppose: true }) : real;
  const possible = new Set(Array.from(ways, ({ arc }) => arc.move));
  const evidence = { pipeline: positions.pipeline, positions, space, real, possible, effort };
  const verdicts = RULES.map((rule) => rule(evidence));
  return {
    evidence,
    findings: verdicts.flatMap(({ findings }) => findings),
    complete: space.finished && positions.complete && verdicts.every(({ certain }) => certain),
  };
}
