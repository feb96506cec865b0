import type { Move } from "./move.js";
import type { Arc, State } from "./state-space.js";

/** A way through the state space, as its last arc and the way to that. */
export interface Way {
  readonly arc: Arc;
  readonly before?: Way;
  /** How many nodes it enters. */
  readonly length: number;
  readonly marks: number;
}

export const MOST_MARKS = 10;

export interface SearchOptions {
  /** Follows supposed arcs too, to find what cannot be ruled out. */
  readonly suppose?: boolean;
  /** Carries up to `MOST_MARKS` bits along each way. A move for which it gives undefined is not made. */
  readonly mark?: (move: Move, marks: number) => number | undefined;
}

/** Yields the shortest way along each arc that can be reached from the first ones, shortest first. */
export function* search(first: readonly Arc[], { suppose, mark = () => 0 }: SearchOptions = {}): Generator<Way> {
  const byLength: Way[][] = [];
  const seen = new Set<number>();
  const seenUnsatisfied = new Set<string>();
  // An exit is supposed to turn a run back only for a gate that this search has seen unsatisfied.
  const waiting = new Map<string, Way[]>();
  let length = 0;

  function enqueue(way: Way): void {
    const at = Math.max(way.length, length);
    byLength[at] ??= [];
    byLength[at].push(way);
  }

  function extend(before: Way | undefined, arc: Arc): void {
    const marks = arc.supposed && !suppose ? undefined : mark(arc.move, before?.marks ?? 0);
    if (marks === undefined) return;
    const way = { arc, before, marks, length: (before?.length ?? 0) + arc.move.path.length };
    const gate = arc.supposed ? arc.move.turnedBack?.gate : undefined;
    if (gate === undefined || seenUnsatisfied.has(gate)) enqueue(way);
    else waiting.set(gate, [...(waiting.get(gate) ?? []), way]);
  }

  for (const arc of first) extend(undefined, arc);
  for (; length < byLength.length; length++) {
    for (const way of byLength[length] ?? []) {
      yield way;
      for (const [gate, satisfied] of way.arc.move.gates) {
        if (satisfied || seenUnsatisfied.has(gate)) continue;
        seenUnsatisfied.add(gate);
        for (const held of waiting.get(gate) ?? []) enqueue(held);
      }
      const { to } = way.arc;
      if (!to || seen.has((to.id << MOST_MARKS) + way.marks)) continue;
      seen.add((to.id << MOST_MARKS) + way.marks);
      for (const arc of to.arcs ?? []) extend(way, arc);
    }
    byLength[length] = [];
  }
}

export function firstWay(ways: Iterable<Way>, isWanted: (way: Way) => boolean): Way | undefined {
  for (const way of ways) if (isWanted(way)) return way;
  return undefined;
}

export function succeeds({ arc }: Way): boolean {
  return arc.move.ending?.status === "success";
}

/** A way's moves, in order. */
export function movesOf(way: Way | undefined): Move[] {
  const moves: Move[] = [];
  for (let rest = way; rest; rest = rest.before) moves.push(rest.arc.move);
  return moves.reverse();
}

/** Those of these states from which one that passes a test can be reached. */
export function statesLeadingTo(states: readonly State[], isGoal: (state: State) => boolean): Set<State> {
  const sources = new Map(states.map((state): [State, State[]] => [state, []]));
  for (const state of states) for (const { to } of state.arcs ?? []) if (to) sources.get(to)?.push(state);
  const found = new Set(states.filter(isGoal));
  for (const state of found) for (const source of sources.get(state) ?? []) found.add(source);
  return found;
}
