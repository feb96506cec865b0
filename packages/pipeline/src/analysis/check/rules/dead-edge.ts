import { isDeepStrictEqual } from "node:util";
import { clausesOf } from "../../../language/conditions/condition.js";
import { describeEdge, nodeOf } from "../../../language/graph/edges.js";
import type { Pipeline, PipelineEdge } from "../../../language/graph/pipeline.js";
import { createSpellChecker } from "../../../language/lint/spell-checker.js";
import { didYouMean } from "../../../language/text/suggest.js";
import type { Way } from "../space/search.js";
import { type CheckFinding, type Rule, witness } from "./rule.js";

/** Finds the edges that no run takes, leaving out those that are dead only because an earlier one is. */
export const deadEdge: Rule = ({ pipeline, positions, space, real, possible }) => {
  if (!space.finished || !positions.complete) return { findings: [], certain: false };
  const live = new Set([...possible].flatMap(({ edges }) => edges));
  const taken = new Set(real.flatMap(({ arc }) => arc.move.edges));
  const wayTo = new Map<string, Way>();
  for (const way of real) for (const id of way.arc.move.path) if (!wayTo.has(id)) wayTo.set(id, way);

  const dead = pipeline.edges.filter(({ index }) => !live.has(index));
  const cutOff = new Set<string>();
  const findings: CheckFinding[] = [];
  for (const edge of dead.toSorted((a, b) => Number(wayTo.has(b.from)) - Number(wayTo.has(a.from)))) {
    const way = wayTo.get(edge.from);
    if (!way && cutOff.has(edge.from)) continue;
    addUnreached(pipeline, edge.to, (id) => wayTo.has(id), cutOff);
    const { why, fix } = way ? diagnose(pipeline, edge, live) : unreached(edge);
    const { path, ...how } = witness(pipeline, way);
    const message = `The edge ${describeEdge(edge)} can never be taken: ${why}.`;
    findings.push({
      rule: "dead_edge",
      message,
      fix,
      ...edge.position,
      ...how,
      path: path.slice(0, path.indexOf(edge.from) + 1),
    });
  }
  return { findings, certain: taken.size === live.size };
};

function addUnreached(pipeline: Pipeline, first: string, isReached: (id: string) => boolean, found: Set<string>): void {
  const pending = [first];
  for (const id of pending) {
    if (isReached(id) || found.has(id)) continue;
    found.add(id);
    const { edges, retryTargets } = nodeOf(pipeline, id);
    pending.push(...edges.map(({ to }) => to), ...retryTargets);
  }
}

function unreached({ from }: PipelineEdge): { why: string; fix: string } {
  return { why: `no run comes to ${from}`, fix: `Add an edge that leads to ${from}, or remove it.` };
}

function diagnose(
  pipeline: Pipeline,
  { from, condition }: PipelineEdge,
  live: ReadonlySet<number>,
): { why: string; fix: string } {
  const checkSpelling = createSpellChecker();
  for (const clause of condition ? clausesOf(condition) : []) {
    const { meantOutcome, meantKey } = checkSpelling(clause);
    const fix = `${didYouMean(meantOutcome ?? meantKey)}If not, name the word in the prompt of the stage that is to report it.`;
    if (meantOutcome && clause.type === "compare") return { why: `\`${clause.value}\` is not an outcome`, fix };
    if (meantKey) return { why: `nothing sets \`${clause.key}\``, fix };
  }
  const twin = nodeOf(pipeline, from).edges.find(
    (other) => condition && live.has(other.index) && isDeepStrictEqual(other.condition, condition),
  );
  if (twin) {
    const fix = "Only one edge is taken. To run both stages, put a parallel node (shape=component) before them.";
    return { why: `the edge to ${twin.to} has the same condition, and comes first`, fix };
  }
  const fix = "Remove it, or change the conditions or weights so that it has a case of its own.";
  const hasRivals = nodeOf(pipeline, from).edges.length > 1;
  if (!condition)
    return { why: hasRivals ? `another edge out of ${from} always comes first` : `only failures come to ${from}`, fix };
  const orShadowed = hasRivals ? `, or only when another edge out of ${from} comes first` : "";
  return { why: `its condition never holds there${orShadowed}`, fix };
}
