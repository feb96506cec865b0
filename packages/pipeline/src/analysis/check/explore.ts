import type { Pipeline } from "../../language/graph/pipeline.js";
import { deadEdge } from "./rules/dead-edge.js";
import { failureIgnored } from "./rules/failure-ignored.js";
import { gateBypassed } from "./rules/gate-bypassed.js";
import { noExit, unmendableGates } from "./rules/no-exit.js";
import { noRoute } from "./rules/no-route.js";
import type { CheckFinding, Evidence, Rule, Verdict } from "./rules/rule.js";
import { Positions } from "./space/positions.js";
import { search } from "./space/search.js";
import { buildStateSpace, type CanTrack, type StateSpace } from "./space/state-space.js";
import { WorkLimit } from "./space/work-limit.js";

/** How much work an exploration may do. */
export interface SearchLimits {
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

export const SEARCH_LIMITS: SearchLimits = { steps: 300_000, exactStates: 2000, states: 100_000, arcs: 10_000_000 };
const RULES = [gateBypassed, failureIgnored, noRoute, deadEdge, noExit];

/**
 * Explores a pipeline exactly if that is cheap. The sets of unsatisfied gates can be too many; then it keeps track of
 * one gate at a time, and of more only while real runs were not seen to do all that cannot be ruled out.
 */
export function explore(pipeline: Pipeline, limits: SearchLimits = SEARCH_LIMITS): Exploration {
  const positions = new Positions(pipeline, limits.steps);
  const limit = new WorkLimit(limits.arcs);
  const verdicts = new Map<Rule, Verdict>();
  const spaceWith = (canTrack: CanTrack): StateSpace => buildStateSpace(positions, canTrack, limits.states);
  const isCertain = (): boolean => RULES.every((rule) => verdicts.get(rule)?.certain);

  function judge(space: StateSpace): Evidence {
    const real = [...search(space.openings)];
    const ways = space.supposes ? search(space.openings, { suppose: true }) : real;
    const possible = new Set(Array.from(ways, ({ arc }) => arc.move));
    const evidence = { pipeline, positions, space, real, possible, limit };
    for (const rule of RULES) {
      const earlier = verdicts.get(rule);
      const verdict = earlier?.certain ? earlier : rule(evidence);
      verdicts.set(rule, earlier && limit.exhausted ? earlier : verdict);
    }
    return evidence;
  }

  const exact = buildStateSpace(positions, () => true, limits.exactStates);
  let evidence = judge(exact.finished ? exact : spaceWith((_, { length }) => length < 1));
  for (let most = 1; !isCertain() && evidence.space.supposes && positions.complete && !limit.exhausted; most++) {
    const troublesome = unmendableGates(evidence);
    const space = spaceWith((gate, { length }) => length < most || troublesome.has(gate));
    if (!space.finished) break;
    evidence = judge(space);
  }
  return {
    evidence,
    findings: [...verdicts.values()].flatMap(({ findings }) => findings),
    complete: evidence.space.finished && positions.complete && isCertain(),
  };
}
