import type { Move, Position } from "./move.js";
import type { Positions } from "./positions.js";

/**
 * How much is known of the unsatisfied gates. `exact`: they are these. `front`: these come first, and there may be
 * more. `loose`: these are among them, in any order.
 */
type Knowledge = "exact" | "front" | "loose";

export interface Gates {
  readonly unsatisfied: readonly string[];
  readonly knowledge: Knowledge;
}

/** A position, with the goal gates that are unsatisfied. */
export interface State extends Gates {
  readonly id: number;
  readonly position: Position;
  /** Undefined if exploring stopped before it came to this state. */
  arcs?: readonly Arc[];
}

export interface Arc {
  readonly move: Move;
  readonly to?: State;
  /** An exit makes this move only for some of what has been forgotten. A way without such arcs is a real run. */
  readonly supposed: boolean;
}

/** Every state of a pipeline. Supposed arcs only add to what real runs can do, so what no arc does is impossible. */
export interface StateSpace {
  readonly openings: readonly Arc[];
  readonly states: readonly State[];
  /** Whether every state has its arcs. */
  readonly finished: boolean;
  /** Whether any arc is supposed. */
  readonly supposes: boolean;
}

/** Whether there is room to keep track of this unsatisfied gate beside those. */
export type CanTrack = (gate: string, tracked: readonly string[]) => boolean;

/** Pairs positions with the unsatisfied gates that there is room for. */
export function buildStateSpace(positions: Positions, canTrack: CanTrack, mostStates: number): StateSpace {
  const allGates = [...positions.pipeline.nodes.values()].filter(({ goalGate }) => goalGate).map(({ id }) => id);
  const byIdentity = new Map<string, State>();

  function arcOf(before: Gates, move: Move, supposed = false): Arc {
    const { unsatisfied, knowledge } = gatesAfter(before, move, canTrack);

    if (!move.to) return { move, supposed };
    const identity = `${move.to.id} ${knowledge} ${unsatisfied.join("\n")}`;
    const to = byIdentity.get(identity) ?? { id: byIdentity.size, position: move.to, unsatisfied, knowledge };
    byIdentity.set(identity, to);
    return { move, to, supposed };
  }

  function movesOf({ position, unsatisfied, knowledge }: State): readonly Move[] | undefined {
    if (!position.atExit) return positions.movesFrom(position);
    const blocking = knowledge === "loose" ? allGates : unsatisfied.slice(0, 1);
    const leaving = unsatisfied.length === 0 ? positions.movesFrom(position) : [];
    return leaving && [...leaving, ...blocking.map((gate) => positions.turnBack(position, gate))];
  }

  const openings = positions.openings.map((move) => arcOf({ unsatisfied: [], knowledge: "exact" }, move));
  for (const state of byIdentity.values()) {
    if (byIdentity.size > mostStates) break;
    const supposed = state.knowledge === "loose" && state.position.atExit;
    state.arcs = movesOf(state)?.map((move) => arcOf(state, move, supposed));
  }
  const states = [...byIdentity.values()];
  const supposes = states.some(({ arcs }) => arcs?.some(({ supposed }) => supposed));
  return { openings, states, finished: states.every(({ arcs }) => arcs), supposes };
}

export function gatesAfter(before: Gates, { gates, turnedBack }: Move, canTrack: CanTrack): Gates {
  let { unsatisfied, knowledge } = before;
  if (turnedBack && knowledge === "loose") [unsatisfied, knowledge] = [[turnedBack.gate], "front"];
  for (const [gate, satisfied] of gates) {
    if (satisfied) {
      unsatisfied = unsatisfied.filter((other) => other !== gate);
      if (knowledge === "front" && unsatisfied.length === 0) knowledge = "loose";
    } else if (knowledge !== "front" && !unsatisfied.includes(gate)) {
      if (canTrack(gate, unsatisfied)) unsatisfied = [...unsatisfied, gate];
      else if (knowledge === "exact") knowledge = "front";
    }
  }
  return { unsatisfied, knowledge };
}
