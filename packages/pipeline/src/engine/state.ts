import type { Pipeline, PipelineEdge } from "../language/graph/pipeline.js";
import type { Outcome } from "./outcome.js";
import type { Arrival, BranchResult, Command, Ending, Notice, Pause, StageOrder } from "./protocol.js";

export const MAIN = "main";

/** A parallel node whose branches are under way. */
export interface Fork {
  readonly order: StageOrder;
  readonly edges: readonly PipelineEdge[];
  /** By the branch's position in `edges`. */
  readonly results: Map<number, BranchResult>;
  started: number;
}

export type Phase =
  | { readonly type: "arriving"; readonly arrival: Arrival }
  | { readonly type: "stage"; readonly order: StageOrder }
  | { readonly type: "forked"; readonly fork: Fork };

/** One walker of the graph. A branch is a cursor like the main one, so it gets every rule for free. */
export interface Cursor {
  readonly id: string;
  readonly branch?: { readonly parent: string; readonly index: number };
  /** The parallel nodes that it is inside, and where they join. */
  readonly forks: readonly string[];
  readonly joins: readonly string[];
  readonly isolation: readonly string[];
  readonly visits: Map<string, number>;
  readonly failuresInARow: Map<string, number>;
  context: Map<string, unknown>;
  restarts: number;
  phase: Phase;
}

/** All that the engine remembers. Its size depends on the graph, never on the length of the run. */
export interface RunState {
  readonly cursors: Map<string, Cursor>;
  /** The cursor of each stage that a driver is running, by the stage's serial. */
  readonly running: Map<number, string>;
  /** The cursors that wait for a resume. */
  readonly paused: Map<string, Pause>;
  /** The latest outcome of each goal gate that it did not satisfy. */
  readonly unsatisfiedGates: Map<string, Outcome>;
  readonly executions: Map<string, number>;
  lastSerial: number;
  /** Overrides the pipeline's own limits. */
  maxVisits?: number;
  ending?: Ending;
}

/** The state of a run that has not started. */
export function initialState(): RunState {
  return {
    cursors: new Map(),
    running: new Map(),
    paused: new Map(),
    unsatisfiedGates: new Map(),
    executions: new Map(),
    lastSerial: 0,
  };
}

/** The work of one step: what has been decided so far, and the cursors that have yet to enter their node. */
export interface Transition {
  readonly pipeline: Pipeline;
  readonly state: RunState;
  readonly commands: Command[];
  readonly notices: Notice[];
  readonly arriving: Cursor[];
}

export function moveTo(transition: Transition, cursor: Cursor, arrival: Arrival): void {
  cursor.phase = { type: "arriving", arrival };
  transition.arriving.push(cursor);
}

export function increment(counts: Map<string, number>, key: string): number {
  const count = (counts.get(key) ?? 0) + 1;
  counts.set(key, count);
  return count;
}
