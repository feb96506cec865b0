import { LIFTED_LIMIT, laneOf } from "../../engine/preview.js";
import type { StageOrder } from "../../engine/protocol.js";
import { describeEdge } from "../../language/graph/edges.js";
import type { Pipeline } from "../../language/graph/pipeline.js";
import { explore } from "../check/explore.js";
import { witness } from "../check/rules/rule.js";
import type { Move } from "../check/space/move.js";
import { firstWay, movesOf, search, succeeds, type Way } from "../check/space/search.js";
import { OfflineRun } from "../replay/offline-run.js";
import type { Scenario } from "./scenario.js";
import { scenarioOfSteps } from "./scenario-of-steps.js";

interface Plan {
  readonly name: string;
  readonly way: Way;
  readonly moves: readonly Move[];
  readonly edges: ReadonlySet<number>;
}

/**
 * Short scenarios that between them take every edge that a run can take, or each of `wanted`, by index. They expect
 * what the pipeline does today, so read them: they say what it does, not that this is right.
 */
export function generateScenarios(pipeline: Pipeline, wanted = pipeline.edges.map(({ index }) => index)): Scenario[] {
  const { real } = explore(pipeline).evidence;
  const missing = new Set(wanted);
  const plans: Plan[] = [];

  function plan(name: string, way: Way): void {
    const onward = (isEnd: (way: Way) => boolean): Way | undefined => firstWay(search(way.arc.to?.arcs ?? []), isEnd);
    const rest =
      onward(succeeds) ?? onward(({ arc }) => arc.move.ending?.atExit === true) ?? onward(({ arc }) => !arc.to);
    const moves = [...movesOf(way), ...movesOf(rest)];
    const edges = new Set(moves.flatMap((move) => move.edges).filter((edge) => wanted.includes(edge)));
    if ([...edges].filter((edge) => missing.delete(edge)).length > 0) plans.push({ name, way, moves, edges });
  }

  const smooth = search(
    real.filter(({ before }) => !before).map(({ arc }) => arc),
    { mark: (move) => (isSmooth(move) ? 0 : undefined) },
  );
  const best = firstWay(smooth, succeeds);
  if (best) plan("all goes well", best);
  for (const way of real) {
    const edge = pipeline.edges[way.arc.move.edges.find((index) => missing.has(index)) ?? -1];
    if (edge) plan(describeEdge(edge), way);
  }

  const kept = new Set(plans);
  for (const candidate of plans.filter(({ way }) => way !== best)) {
    const others = [...kept].filter((other) => other !== candidate);
    if ([...candidate.edges].every((edge) => others.some(({ edges }) => edges.has(edge)))) kept.delete(candidate);
  }
  return [...kept].map((chosen) => scenarioOfPlan(pipeline, chosen));
}

function isSmooth({ stages }: Move): boolean {
  return stages.every(({ outcome, items }) => outcome.status === "success" && items !== 0);
}

function scenarioOfPlan(original: Pipeline, { name, way, moves }: Plan): Scenario {
  const { variables } = witness(original, way);
  const pipeline = { ...original, variables: { ...original.variables, ...variables } };
  const offline = new OfflineRun(pipeline);
  const { state } = offline.ledger;
  offline.feed({ type: "started", maxVisits: LIFTED_LIMIT, noBrakes: true });
  const landing = (): StageOrder | undefined => offline.running.find((order) => order.landing);
  for (const { node, lane, outcome, answer, attempts, given } of moves.flatMap(({ stages }) => stages)) {
    for (let attempt = 0; attempt < attempts; attempt++) {
      const order = offline.running.find((running) => running.node === node && laneOf(state, running.cursor) === lane);
      if (order)
        offline.finish(
          order,
          given && order.given
            ? { ...order.given, contextUpdates: outcome.contextUpdates, list: outcome.list }
            : { ...outcome, output: answer },
        );
      for (let next = landing(); next; next = landing()) offline.finish(next, { status: "success" });
    }
  }
  return scenarioOfSteps(pipeline, offline.steps, {
    name,
    vars: Object.keys(variables).length > 0 ? variables : undefined,
  });
}
