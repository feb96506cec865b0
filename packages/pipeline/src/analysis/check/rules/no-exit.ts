import { isDeepStrictEqual } from "node:util";
import { nodeOf } from "../../../language/graph/edges.js";
import type { Pipeline } from "../../../language/graph/pipeline.js";
import type { Move } from "../space/move.js";
import { firstWay, movesOf, search, statesLeadingTo, type Way } from "../space/search.js";
import { type Gates, gatesAfter, type State } from "../space/state-space.js";
import { branchTraps } from "./branch-traps.js";
import { type CheckFinding, type Evidence, type Rule, witness } from "./rule.js";

/** The way to a remedy often lies through the failure of another gate. */
const MOST_GATES_WHILE_MENDING = 2;
/** The orders in which so many can stand still fit in a way's marks. */
const MOST_GATES_WATCHED = 5;

/** Finds each point of no return: the first stage, or the failed gate, after which no exit can be reached. */
export const noExit: Rule = (evidence) => {
  const { pipeline, positions, space, real } = evidence;
  if (!positions.exhaustive) return { findings: [], certain: false };
  const hopeful = statesLeadingTo(space.states, ({ arcs }) => !arcs || arcs.some(({ move }) => move.ending?.atExit));
  const nearing = statesLeadingTo(space.states, (state) => state.position.atExit || hopeful.has(state));
  const isTrap = (state: State | undefined): boolean => state?.position.stage !== undefined && !hopeful.has(state);

  const unmendable = unmendableGates(evidence);
  const findings = new Map<string, CheckFinding>();
  const lost = new Set<Way>();
  for (const way of real) {
    const { to } = way.arc;
    const wasLost = way.before !== undefined && lost.has(way.before);
    if (wasLost || isTrap(to)) lost.add(way);
    if (wasLost || !to || !isTrap(to)) continue;
    const gate = nearing.has(to) ? (to.unsatisfied.find((id) => unmendable.has(id)) ?? to.unsatisfied[0]) : undefined;
    const id = gate ?? to.position.stage ?? "";
    if (!findings.has(id)) findings.set(id, findingAt(pipeline, id, gate === undefined ? "stage" : "gate", way));
  }
  const traps = branchTraps(pipeline, space.states);
  for (const way of real) {
    const id = way.arc.to && traps.get(way.arc.to);
    const wasLost = way.before !== undefined && lost.has(way.before);
    if (wasLost || id !== undefined) lost.add(way);
    if (!wasLost && id !== undefined && !findings.has(id)) findings.set(id, findingAt(pipeline, id, "branch", way));
  }
  // Where track of some gates was lost, there is still no other trap if an exit can be approached from everywhere, and
  // each gate can be satisfied and leave no other unsatisfied: then fewer are left each time that the run is turned back.
  const reached = new Set(real.map(({ arc }) => arc.to?.position));
  const approaches = space.states.every(
    (state) => reached.has(state.position) || (!traps.has(state) && (nearing.has(state) || !state.position.stage)),
  );
  const certain = !space.supposes || (approaches && [...unmendable].every((gate) => findings.has(gate)));
  return { findings: [...findings.values()], certain };
};

function findingAt(pipeline: Pipeline, id: string, trap: "stage" | "branch" | "gate", way: Way): CheckFinding {
  const advice = {
    stage: {
      message: `No exit can be reached once the run has come to ${id}.`,
      fix: "Add an edge that leads on to an exit.",
    },
    branch: {
      message: `A branch that has come to ${id} can reach neither its join nor an exit.`,
      fix: "Add an edge that leads on to the join.",
    },
    gate: {
      message: `Once the goal gate ${id} is left unsatisfied, the exit turns the run back for ever.`,
      fix: `Give ${id} a retry_target from which it is run again.`,
    },
  };
  return { rule: "no_exit", ...advice[trap], ...nodeOf(pipeline, id).position, ...witness(pipeline, way) };
}

/** The gates that a run which was turned back for them cannot satisfy, or not without leaving another unsatisfied. */
export function unmendableGates(evidence: Evidence): Set<string> {
  const gates = [...evidence.possible].flatMap((move) =>
    move.turnedBack && !canMend(evidence, move, move.turnedBack.gate) ? move.turnedBack.gate : [],
  );
  return new Set([...new Set(gates)].filter((gate) => canComeFirst(evidence, gate)));
}

/**
 * An exit asks for the first gate that is unsatisfied. One that has lost track supposes that any gate may be first, so a
 * way that rests on a wrong guess is ruled out, by showing that gate never to be first or else by watching it.
 */
function canComeFirst(evidence: Evidence, gate: string): boolean {
  const watched = new Set([gate]);
  const neverFirst = new Set<string>();
  while (evidence.space.supposes && watched.size <= MOST_GATES_WATCHED) {
    const way = wayWithFirst(evidence, gate, watched, neverFirst);
    if (!way) return false;
    const other = misjudgedGate(movesOf(way));
    if (other === undefined || watched.has(other) || neverFirst.has(other) || evidence.limit.exhausted) break;
    if (wayWithFirst(evidence, other, new Set([other]), neverFirst)) watched.add(other);
    else neverFirst.add(other);
  }
  return true;
}

/** A way to an exit, perhaps a supposed one, on which `gate` is the first of the watched gates to be unsatisfied. */
function wayWithFirst(
  { space, limit }: Evidence,
  gate: string,
  watched: ReadonlySet<string>,
  neverFirst: ReadonlySet<string>,
): Way | undefined {
  /** A way's mark is the index here of its watched gates that are unsatisfied, in order. */
  const queues: (readonly string[])[] = [[]];

  function mark({ gates, turnedBack }: Move, before: number): number | undefined {
    const earlier = queues[before] ?? [];
    const asked = turnedBack?.gate;
    if (asked !== undefined && (neverFirst.has(asked) || (watched.has(asked) && earlier[0] !== asked)))
      return undefined;
    const queue = gates.filter(([id]) => watched.has(id)).reduce(withChange, earlier);
    if (queue === earlier) return before;
    const known = queues.findIndex((other) => isDeepStrictEqual(other, queue));
    return known >= 0 ? known : queues.push(queue) - 1;
  }
  return firstWay(
    search(space.openings, { mark, suppose: true }),
    ({ marks, arc }) => !limit.spend() || (arc.to?.position.atExit === true && queues[marks]?.[0] === gate),
  );
}

/** The first gate that these moves were turned back for out of its turn, or else the one that is first at their end. */
function misjudgedGate(moves: readonly Move[]): string | undefined {
  let queue: readonly string[] = [];
  for (const { gates, turnedBack } of moves) {
    if (turnedBack && queue[0] !== turnedBack.gate) return queue.includes(turnedBack.gate) ? queue[0] : turnedBack.gate;
    queue = gates.reduce(withChange, queue);
  }
  return queue[0];
}

function withChange(queue: readonly string[], [gate, satisfied]: Move["gates"][number]): readonly string[] {
  if (queue.includes(gate) !== satisfied) return queue;
  return satisfied ? queue.filter((other) => other !== gate) : [...queue, gate];
}

function canMend({ positions, limit }: Evidence, turnBack: Move, gate: string): boolean {
  const seen = new Set<string>();
  const pending: { move: Move; before: Gates }[] = [
    { move: turnBack, before: { unsatisfied: [gate], knowledge: "exact" } },
  ];
  for (const { move, before } of pending) {
    if (!limit.spend()) return false;
    if (move.ending?.atExit) return true;
    const after = gatesAfter(before, move, (_, { length }) => length < MOST_GATES_WHILE_MENDING);
    if (!move.to || after.knowledge !== "exact") continue;
    if (move.to.atExit && after.unsatisfied.length === 0) return true;
    const identity = `${move.to.id} ${after.unsatisfied.join("\n")}`;
    if (move.to.atExit || seen.has(identity)) continue;
    seen.add(identity);
    for (const next of positions.movesFrom(move.to) ?? []) pending.push({ move: next, before: after });
  }
  return false;
}
