import type { StageStatus } from "../../../engine/outcome.js";
import type { RunPreview } from "../../../engine/preview.js";
import type { Ending } from "../../../engine/protocol.js";
import type { Pipeline } from "../../../language/graph/pipeline.js";
import type { Possibility } from "../../outcomes/possible-outcomes.js";

/** One stage's end, and what the engine made of it. */
export interface StageEnd extends Possibility {
  readonly node: string;
  /** The edges that began the branches which the stage is inside, as in `/3/8`, or `/3#2` for a second item. It is empty outside any. */
  readonly lane: string;
  /** The label of the item that it works on. */
  readonly item?: string;
  /** Where a `for_each` sends out its branches, how many. */
  readonly items?: number;
  /** The parallel nodes that it is inside. */
  readonly forks: readonly string[];
  readonly visit: number;
  readonly restarts: number;
  /** How many attempts in a row had this outcome. */
  readonly attempts: number;
  /** The status with which the visit ended, unless it goes on with a retry or with branches. */
  readonly status?: StageStatus;
  /** The graph settled the outcome: this is a diamond, for one. */
  readonly given: boolean;
  readonly to?: string;
  readonly edge?: number;
  /** It led an item to its join, which sent the item back here because of a goal gate. */
  readonly sentBackTo?: string;
  /** The route was drawn for trouble, and a plain success would not have taken it. */
  readonly deliberate: boolean;
  /** Why there was no route, though nothing had failed. */
  readonly stuck?: string;
}

/** All that happens between one choice and the next. */
export interface Move {
  readonly stages: readonly StageEnd[];
  /** The nodes that are entered. */
  readonly path: readonly string[];
  readonly edges: readonly number[];
  /** The goal gates that ended, in order, and whether each is now satisfied. */
  readonly gates: readonly (readonly [gate: string, satisfied: boolean])[];
  /** The exit turned the run back because of this gate. */
  readonly turnedBack?: { readonly exit: string; readonly gate: string; readonly to?: string };
  /** For a run's first move, the variables that it was given. */
  readonly variables?: Pipeline["variables"];
  readonly to?: Position;
  readonly ending?: { readonly status: Ending["status"]; readonly atExit: boolean };
}

/** One of the engine's states, standing for all that have the same future. It knows nothing of goal gates. */
export interface Position {
  readonly id: number;
  readonly run: RunPreview;
  /** The run is about to succeed, unless a goal gate is unsatisfied. */
  readonly atExit: boolean;
  /** The stage that the run is at, if it is outside any branch and is not merely passing on a failure. */
  readonly stage?: string;
}
