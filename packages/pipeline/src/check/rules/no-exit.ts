import { nodeOf } from "../../engine/routes.js";
import type { Pipeline } from "../../graph/pipeline.js";
import type { Move, Position } from "../move.js";
import { statesLeadingTo, type Way } from "../search.js";
import type { State } from "../state-space.js";
import { type CheckFinding, type Evidence, type Rule, witness } from "./rule.js";

/** Finds each point of no return: the first stage, or the failed gate, after which no exit can be reached. */
export const noExit: Rule = (evidence) => {
  const { pipeline, positions, space, real } = evidence;
  if (!positions.exhaustive) return { findings: [], certain: false };
  const hopeful = statesLeadingTo(space.states, ({ arcs }) => !arcs || arcs.some(({ move }) => move.ending?.atExit));
  const nearing = statesLeadingTo(space.states, (state) => state.position.atExit || hopeful.has(state));
  const isTrap = (state: State | undefined): boolean => state?.position.stage !== undefined && !hopeful.has(state);

  const findings = new Map<string, CheckFinding>();
  const lost = new Set<Way>();
  for (const way of real) {
    const { to, move } = way.arc;
    const wasLost = way.before !== undefined && lost.has(way.before);
    if (wasLost || isTrap(to)) lost.add(way);
    if (wasLost || !to || !isTrap(to)) continue;
    const gate = nearing.has(to)
      ? (move.gates.find(([, satisfied]) => !satisfied)?.[0] ?? to.unsatisfied[0])
      : undefined;
    const id = gate ?? to.position.stage ?? "";
    if (!findings.has(id)) findings.set(id, findingAt(pipeline, id, gate !== undefined, way));
  }
  const certain = !space.supposes || hidesNoTrap(evidence, nearing, (id) => findings.has(id));
  return { findings: [...findings.values()], certain };
};

function findingAt(pipeline: Pipeline, id: string, isGate: boolean, way: Way): CheckFinding {
  const advice = isGate
    ? {
        message: `Once the goal gate ${id} is left unsatisfied, the exit turns the run back for ever: it cannot come to ${id} again.`,
        fix: `Give ${id} a retry_target from which it is run again.`,
      }
    : {
        message: `No exit can be reached once the run has come to ${id}.`,
        fix: "Add an edge that leads on to an exit.",
      };
  return { rule: "no_exit", ...advice, ...nodeOf(pipeline, id).position, ...witness(pipeline, way) };
}

/**
 * Where track of some gates was lost, there is still no trap if an exit can be approached from everywhere, and each
 * gate that it turns the run back for can be satisfied without upsetting another: then fewer are left each time.
 */
function hidesNoTrap(evidence: Evidence, nearing: ReadonlySet<State>, isReported: (id: string) => boolean): boolean {
  const { space, real, possible } = evidence;
  const reached = new Set(real.map(({ arc }) => arc.to?.position));
  const approaches = space.states.every(
    (state) => nearing.has(state) || !state.position.stage || reached.has(state.position),
  );
  const mendable = (move: Move): boolean =>
    !move.turnedBack || isReported(move.turnedBack.gate) || canMend(evidence, move, move.turnedBack.gate);
  return approaches && [...possible].every(mendable);
}

function canMend({ positions, effort }: Evidence, turnBack: Move, gate: string): boolean {
  const seen = [new Set<Position>(), new Set<Position>()];
  const pending = [{ move: turnBack, before: false }];
  for (const { move, before } of pending) {
    if (!effort.spend()) return false;
    if (move.ending?.atExit) return true;
    if (!move.to || move.gates.some(([id, satisfied]) => !satisfied && id !== gate)) continue;
    const mended = move.gates.findLast(([id]) => id === gate)?.[1] ?? before;
    if (move.to.atExit && mended) return true;
    if (move.to.atExit || seen[Number(mended)]?.has(move.to)) continue;
    seen[Number(mended)]?.add(move.to);
    for (const next of positions.movesFrom(move.to) ?? []) pending.push({ move: next, before: mended });
  }
  return false;
}
