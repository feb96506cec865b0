import type { Pipeline, PipelineEdge } from "../language/graph/pipeline.js";
import type { Brake } from "./brakes.js";
import type { Item } from "./items.js";
import type { Outcome } from "./outcome.js";
import type { Arrival, BranchResult, Command, Ending, KeptBranch, Notice, Pause, StageOrder } from "./protocol.js";

export const MAIN = "main";

/** A parallel node whose branches are under way. */
export interface Fork {
  readonly order: StageOrder;
  readonly edges: readonly PipelineEdge[];
  /** For a `for_each`, whose branches all take the first edge. */
  readonly list?: ItemList;
  /** By the branch's position among the edges or the items. */
  readonly results: Map<number, BranchResult>;
  /** How many have begun, with those that were kept. */
  started: number;
  /** If some were kept from an earlier run: how many, and the positions of the others. */
  kept?: { readonly count: number; readonly others: readonly number[] };
}

/** The items of a `for_each`, and what decides whether another may begin. */
export interface ItemList {
  readonly items: readonly Item[];
  successes: number;
  failures: number;
  released: readonly Brake[];
  /** The cursors of items that paused at `max_visits`, and of those that wait for a free place after a resume. */
  readonly setAside: string[];
  readonly returning: string[];
}

export type Phase =
  | { readonly type: "arriving"; readonly arrival: Arrival }
  | { readonly type: "stage"; readonly order: StageOrder }
  | { readonly type: "forked"; readonly fork: Fork }
  | { readonly type: "queued" };

/** How a branch ends. */
export type BranchEnd = Omit<BranchResult, "cursor" | "id" | "item">;

/** One walker of the graph. A branch is a cursor like the main one, so it gets every rule for free. */
export interface Cursor {
  readonly id: string;
  readonly branch?: { readonly parent: string; readonly index: number };
  /** On an item's own cursor: its label after those of the items around it, and how each of its goal gates last fell short. */
  readonly item?: { readonly label: string; readonly gates: Map<string, Outcome | null> };
  /** The parallel nodes that it is inside, and where they join. */
  readonly forks: readonly string[];
  readonly joins: readonly string[];
  readonly isolation: readonly string[];
  readonly visits: Map<string, number>;
  readonly failuresInARow: Map<string, number>;
  context: Map<string, unknown>;
  restarts: number;
  phase: Phase;
  /** For a branch in a queue, how it will end once it has landed. */
  end?: BranchEnd;
}

/** All that the engine remembers. Its size depends on the graph and its lists, never on the length of the run. */
export interface RunState {
  readonly cursors: Map<string, Cursor>;
  /** The cursor of each stage that a driver is running, by the stage's serial. */
  readonly running: Map<number, string>;
  /** The cursors that wait for a resume. */
  readonly paused: Map<string, Pause>;
  /** The latest outcome of each goal gate that it did not satisfy. */
  readonly unsatisfiedGates: Map<string, Outcome>;
  /** For each goal gate of a `for_each`, the labels of the items that ended without satisfying it, with the reason. */
  gatesOfItems?: Map<string, Map<string, string>>;
  /** The cursors that wait to land, by the copy that they land in or `MAIN`. The first holds the queue. */
  queues?: Map<string, readonly string[]>;
  /** The nodes whose pilot has been approved. */
  piloted?: readonly string[];
  /** By key, the branches that a fork takes over and has not yet come to. */
  kept?: Map<string, KeptBranch>;
  noBrakes?: true;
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

export function branchCount({ list, edges }: Fork): number {
  return (list?.items ?? edges).length;
}

/** What people know a branch by: its item's label, or its first node. */
export function branchName({ list, edges }: Fork, index: number): string {
  return list?.items[index]?.label ?? edges[index]?.to ?? "";
}

/** The cursor of a branch of the parallel node whose attempt has this serial. */
export function branchId(serial: number, index: number): string {
  return `branch-${serial}-${index + 1}`;
}

/** The serial that `branchId` was given. */
export function fanSerialOf(branch: string): number {
  return Number(branch.split("-").at(-2));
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
