import { isFailure } from "../../../engine/outcome.js";
import { routesOnVerdict } from "../../../engine/routes.js";
import { nodeOf } from "../../../language/graph/edges.js";
import { FAILED_KEY } from "../../../language/graph/for-each.js";
import type { Pipeline, PipelineNode } from "../../../language/graph/pipeline.js";
import { asksModel } from "../../../stages/context/stage-model.js";
import type { Move, StageEnd } from "../space/move.js";
import { movesOf, statesLeadingTo, type Way } from "../space/search.js";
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
    for (const stage of move.stages) {
      // A goal gate that has failed keeps the exit shut.
      if (isUnheeded(move, stage) && !nodeOf(pipeline, stage.node).goalGate)
        suspects.set(stage.node, new Set([...(suspects.get(stage.node) ?? []), ...stage.forks]));
    }
  }

  const byCulprit = new Map<string, { way: Way; failure: StageEnd; stages: string[] }>();
  let certain = true;
  for (const [stage, forks] of suspects) {
    const node = nodeOf(pipeline, stage);
    const isOneVoice = forks.size > 0 && asksModel(node) && !node.continueOnFailure;
    const found = markedSuccess(evidence, (move, before) =>
      move.stages.reduce((ignored, ended) => {
        if (ended.node === stage && ended.status) return isUnheeded(move, ended);
        if (forks.size > 0 && takesFailedItems(pipeline, ended)) return false;
        if (isOneVoice && judgesAfterJoin(pipeline, ended, forks)) return false;
        return ignored && !(forks.has(ended.node) && heedsBranches(pipeline, move, ended));
      }, before),
    );
    certain &&= found.certain;
    const failure = movesOf(found.way)
      .flatMap(({ stages }) => stages)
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

function isUnheeded(move: Move, stage: StageEnd): boolean {
  return !stage.given && stage.status !== undefined && isFailure(stage.status) && !isRoutedOnPurpose(move, stage);
}

/** Whether the stage, or a diamond or fan-in that passed its outcome on, took a route that was drawn for it. */
function isRoutedOnPurpose({ stages }: Move, stage: StageEnd): boolean {
  return stages.slice(stages.indexOf(stage)).some(({ lane, deliberate }) => lane === stage.lane && deliberate);
}

/** A race, or a choice of the best branch, expects some branches to fail. */
function heedsBranches(pipeline: Pipeline, move: Move, gathering: StageEnd): boolean {
  if (!gathering.status) return false;
  const { join, joinPolicy, workspace } = nodeOf(pipeline, gathering.node).parallel;
  const joinNode = pipeline.nodes.get(join ?? "");
  const picksOne =
    joinPolicy === "first_success" ||
    workspace === "pick" ||
    (joinNode?.type === "parallel.fan_in" && asksModel(joinNode));
  return (picksOne && !isFailure(gathering.status)) || isRoutedOnPurpose(move, gathering);
}

function takesFailedItems(pipeline: Pipeline, { node, items = 0 }: StageEnd): boolean {
  return items > 0 && nodeOf(pipeline, node).parallel.forEach === FAILED_KEY;
}

/** Several models are often asked the same. If one fails, and a later stage then passes the work, that stands. */
function judgesAfterJoin(
  pipeline: Pipeline,
  { node, given, status, forks }: StageEnd,
  left: ReadonlySet<string>,
): boolean {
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
