import type { Outcome } from "../../../engine/outcome.js";
import type { Pipeline } from "../../../language/graph/pipeline.js";
import type { Position } from "../../../language/text/source-lines.js";
import type { Positions } from "../space/positions.js";
import { movesOf, type Way } from "../space/search.js";
import type { StateSpace } from "../space/state-space.js";
import type { WorkLimit } from "../space/work-limit.js";

/** What `checkPipeline` looks for. */
export type CheckRule = "gate_bypassed" | "failure_ignored" | "no_route" | "dead_edge" | "no_exit";

/** Something that a pipeline can do, or cannot, against its author's likely wish. */
export interface CheckFinding extends Position {
  readonly rule: CheckRule;
  readonly message: string;
  readonly fix: string;
  /** The nodes of the shortest run that shows it. */
  readonly path: readonly string[];
  /** The variables that the run must be given, where they are not the pipeline's own. */
  readonly variables: Readonly<Record<string, string>>;
  /** What its stages do, in the order that they end. Diamonds and the like have no say, and are left out. */
  readonly steps: readonly CheckStep[];
}

/** What a stage does in a finding's run, at each of `attempts` attempts in a row. */
export interface CheckStep {
  readonly node: string;
  /** The label of the item that it works on. */
  readonly item?: string;
  /** At a `for_each`, the list that it is given. Text is a list that cannot be read. */
  readonly list?: string | readonly unknown[];
  readonly outcome: Outcome;
  readonly attempts: number;
  /** At a human gate. Without one, the gate's time is up. */
  readonly answer?: string;
}

/** What a rule has to go on. */
export interface Evidence {
  readonly pipeline: Pipeline;
  readonly positions: Positions;
  readonly space: StateSpace;
  /** The shortest real way along each arc, shortest first. */
  readonly real: readonly Way[];
  /** The moves that cannot be ruled out. */
  readonly possible: ReadonlySet<Way["arc"]["move"]>;
  /** For the searches that rules make. */
  readonly limit: WorkLimit;
}

/** A rule's findings, all of them real, and whether it is certain that there are no more. */
export interface Verdict {
  readonly findings: readonly CheckFinding[];
  readonly certain: boolean;
}

export type Rule = (evidence: Evidence) => Verdict;

/** The parts of a finding that tell how it comes about. */
export function witness(pipeline: Pipeline, way: Way | undefined): Pick<CheckFinding, "path" | "steps" | "variables"> {
  const moves = movesOf(way);
  const given = Object.entries(moves[0]?.variables ?? {});
  return {
    path: moves.flatMap(({ path }) => path),
    variables: Object.fromEntries(given.filter(([name, value]) => pipeline.variables[name] !== value)),
    steps: moves
      .flatMap(({ stages }) => stages)
      .filter(
        ({ given, outcome }) =>
          !given || outcome.list !== undefined || Object.keys(outcome.contextUpdates ?? {}).length > 0,
      )
      .map(({ node, item, outcome, attempts, answer }) => ({
        node,
        item,
        list: outcome.list,
        outcome,
        attempts,
        answer,
      })),
  };
}

/** "a", "a and b", or "a, b and c". */
export function listed(names: readonly string[]): string {
  return new Intl.ListFormat("en-GB").format(names);
}
