import { isFailure } from "../../../engine/outcome.js";
import { nodeOf, routesOnVerdict } from "../../../engine/routes.js";
import type { Pipeline, PipelineNode } from "../../../language/graph/pipeline.js";
import { asksModel } from "../../../stages/context/stage-model.js";
import type { Act, Move } from "../move.js";
import { movesOf, statesLeadingTo, type Way } from "../search.js";
import { type CheckFinding, listed, type Rule, witness } from "./rule.js";
import { markedSuccess } from "./successful-way.js";

/** Finds failures that nothing was drawn for, and after which the run can still succeed. */
export const failureIgnored: Rule = (evidence) => {
  const { pipeline, space, possible } = evidence;
  const succeeding = statesLeadingTo(space.states, ({ position }) => position.atExit);
  const hopeful = new Set(Array.from(succeeding, ({ position }) => position));
  const suspects = new Map<string, Set<string>>();
  for (const move of possible) {
    if (!move.to || !hopeful.has(move.to)) continue;
    for (const act of move.acts) {
      // A goal gate that has failed keeps the exit shut.
      if (isUnheeded(move, act) && !nodeOf(pipeline, act.node).goalGate)
        suspects.set(act.node, new Set([...(suspects.get(act.node) ?? []), ...act.forks]));
    }
  }

  const byCulprit = new Map<string, { way: Way; failure: Act; stages: string[] }>();
  let certain = true;
  for (const [stage, forks] of suspects) {
    const node = nodeOf(pipeline, stage);
    const isOneVoice = forks.size > 0 && asksModel(node) && !node.continueOnFailure;
    const found = markedSuccess(evidence, (move, before) =>
      move.acts.reduce((ignored, act) => {
        if (act.node === stage && act.status) return isUnheeded(move, act);
        if (isOneVoice && judgesAfterJoin(pipeline, act, forks)) return false;
        return ignored && !(forks.has(act.node) && heedsBranches(pipeline, move, act));
      }, before),
    );
    certain &&= found.certain;
    const failure = movesOf(found.way)
      .flatMap(({ acts }) => acts)
      .findLast(({ node }) => node === stage);
    if (!found.way || !failure) continue;
    const culprit = (failure.to === undefined && failure.forks.at(-1)) || stage;
    if (!byCulprit.get(culprit)?.stages.push(stage))
      byCulprit.set(culprit, { way: found.way, failure, stages: [stage] });
  }

  const findings = [...byCulprit].map(([culprit, { way, failure, stages }]): CheckFinding => {
    const node = nodeOf(pipeline, culprit);
    const advice = culprit === failure.node ? adviceForStage(node) : adviceForBranches(node, stages);
    return { rule: "failure_ignored", ...advice, ...node.position, ...witness(pipeline, way) };
  });
  return { findings, certain };
};

function isUnheeded(move: Move, act: Act): boolean {
  return !act.given && act.status !== undefined && isFailure(act.status) && !isRoutedOnPurpose(move, act);
}

/** Whether the stage, or a diamond or fan-in that passed its outcome on, took a route that was drawn for it. */
function isRoutedOnPurpose({ acts }: Move, act: Act): boolean {
  return acts.slice(acts.indexOf(act)).some(({ lane, deliberate }) => lane === act.lane && deliberate);
}

/** A race, or a choice of the best branch, expects some branches to fail. */
function heedsBranches(pipeline: Pipeline, move: Move, gathering: Act): boolean {
  if (!gathering.status) return false;
  const { join, joinPolicy, workspace } = nodeOf(pipeline, gathering.node).parallel;
  const joinNode = pipeline.nodes.get(join ?? "");
  const picksOne =
    joinPolicy === "first_success" ||
    workspace === "pick" ||
    (joinNode?.type === "parallel.fan_in" && asksModel(joinNode));
  return (picksOne && !isFailure(gathering.status)) || isRoutedOnPurpose(move, gathering);
}

/** Several models are often asked the same. If one fails, and a later stage then passes the work, that stands. */
function judgesAfterJoin(pipeline: Pipeline, { node, given, status, forks }: Act, left: ReadonlySet<string>): boolean {
  const isOutside = [...left].some((fork) => !forks.includes(fork));
  return isOutside && !given && status === "success" && routesOnVerdict(pipeline, nodeOf(pipeline, node));
}

function adviceForStage({ id }: PipelineNode): Pick<CheckFinding, "message" | "fix"> {
  return {
    message: `The run can succeed although ${id} failed, and no edge was drawn for that failure.`,
    fix: `Make ${id} a goal gate, or add an edge with condition="outcome=fail" to say where its failure leads.`,
  };
}

function adviceForBranches({ id }: PipelineNode, stages: readonly string[]): Pick<CheckFinding, "message" | "fix"> {
  const which = stages.length > 1 ? `one of ${listed(stages)}` : listed(stages);
  return {
    message: `The run can succeed although ${which} failed in a branch of ${id}, and no edge was drawn for that.`,
    fix: `Give ${id} join_policy=all_success, or give its fan-in an edge with condition="outcome=partial_success".`,
  };
}
