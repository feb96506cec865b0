import { nodeOf } from "../../../language/graph/edges.js";
import type { Pipeline } from "../../../language/graph/pipeline.js";
import type { StageEnd } from "../space/move.js";
import { statesLeadingTo } from "../space/search.js";
import type { State } from "../space/state-space.js";

/**
 * The states in which a branch can no longer come to its join, each with the stage that it is at. The run may outlive
 * that, but only by the branch's failure. A race is left out, since another branch may win it.
 */
export function branchTraps(pipeline: Pipeline, states: readonly State[]): Map<State, string> {
  const byLane = new Map<string, State[]>();
  for (const state of states) {
    const stage = nextAct(state);
    for (const lane of stage ? lanesAround(pipeline, stage) : [])
      if (!byLane.get(lane)?.push(state)) byLane.set(lane, [state]);
  }

  const traps = new Map<State, string>();
  for (const [lane, inside] of byLane) {
    const endsLane = (stage: StageEnd): boolean => stage.lane === lane && leavesBranch(pipeline, stage);
    const hopeful = statesLeadingTo(inside, ({ arcs = [] }) =>
      arcs.some(({ move, to }) => move.stages.some(endsLane) || (to !== undefined && !to.arcs)),
    );
    for (const state of inside) {
      const stage = nextAct(state);
      if (stage?.lane === lane && !stage.given && !hopeful.has(state)) traps.set(state, stage.node);
    }
  }
  return traps;
}

/** Every move from a state begins with this stage, or with one in the same race. */
function nextAct({ arcs }: State): StageEnd | undefined {
  return arcs?.[0]?.move.stages[0];
}

/** The lanes that a stage is inside, such as `/3` and `/3/8`, down to the first race. */
function lanesAround(pipeline: Pipeline, { lane, forks }: StageEnd): string[] {
  const race = forks.findIndex((id) => nodeOf(pipeline, id).parallel.joinPolicy === "first_success");
  const edges = lane.split("/");
  return (race < 0 ? forks : forks.slice(0, race)).map((_, depth) => edges.slice(0, depth + 2).join("/"));
}

function leavesBranch(pipeline: Pipeline, { to, forks }: StageEnd): boolean {
  if (to === undefined) return false;
  return (
    nodeOf(pipeline, to).type === "exit" || forks.some((id) => id === to || nodeOf(pipeline, id).parallel.join === to)
  );
}
