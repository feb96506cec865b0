import { isStageStatus, type Outcome, type StageStatus } from "../../engine/outcome.js";
import { isPlain, modelMayReport } from "../../engine/routes.js";
import { clausesOf } from "../../language/conditions/condition.js";
import { decidedNodes, isDiamond, nodeOf } from "../../language/graph/edges.js";
import type { Pipeline, PipelineNode } from "../../language/graph/pipeline.js";
import { createSpellChecker } from "../../language/lint/spell-checker.js";
import { normalizeLabel } from "../../language/text/labels.js";
import { type Choices, distinctValues, textOtherThan } from "./distinct-values.js";
import { mentions } from "./key-flow.js";

/** The commonest first, so that of two outcomes with one effect the more natural is shown. */
const STATUSES: readonly StageStatus[] = ["success", "fail", "partial_success", "retry", "skipped"];
const MOST_SUGGESTIONS = 256;

/** Every status, label and suggestion of a stage that the edges after it can tell apart. */
export function possibleReports(pipeline: Pipeline, node: PipelineNode): Choices<Outcome> {
  const labels = possibleLabels(pipeline, node);
  const suggestions = possibleSuggestions(pipeline, node);
  const statuses = STATUSES.filter((status) => node.type !== "codergen" || modelMayReport(pipeline, node, status));
  const all = suggestions.all.flatMap((suggestedNextIds) =>
    labels.all.flatMap((preferredLabel) => statuses.map((status) => ({ status, preferredLabel, suggestedNextIds }))),
  );
  // A model has to choose among labelled edges, so the outcomes that do so come before those that leave it to a tie.
  const chosen = node.type === "codergen" ? rivalEdges(node).filter(({ label }) => label !== "") : [];
  const natural = chosen.map(({ label }): Outcome => ({ status: "success", preferredLabel: label }));
  return { all: [...natural, ...all], complete: labels.complete && suggestions.complete };
}

/** An author's own outcome word travels as a label. A near miss of one of ours is left out: no stage would say it. */
function possibleLabels(pipeline: Pipeline, node: PipelineNode): Choices<string | undefined> {
  const nodes = decidedNodes(pipeline, node);
  const clauses = nodes.flatMap(({ edges }) =>
    edges.flatMap(({ condition }) => (condition ? clausesOf(condition) : [])),
  );
  const checkSpelling = createSpellChecker();
  const words = clauses.flatMap((clause) => {
    if (clause.type !== "compare" || clause.key !== "outcome" || isStageStatus(clause.value)) return [];
    return checkSpelling(clause).meantOutcome && !mentions(node, clause.value) ? [] : [clause.value];
  });
  const tested = distinctValues(clauses.filter(({ key }) => key === "preferred_label"));
  const drawn = nodes.flatMap((decided) => rivalEdges(decided).map(({ label }) => label));
  const named = [...drawn, ...words, ...tested.all].filter(Boolean);
  // A label that names nothing is not like none, with which an edge named after the status is taken.
  const unnamed = drawn.some(Boolean) ? [textOtherThan(named.map(normalizeLabel))] : [];
  return { all: [undefined, ...new Set([...named, ...unnamed])], complete: tested.complete };
}

/** For each way through the diamonds that follow a stage, the ids to suggest where plain edges compete. */
export function possibleSuggestions(pipeline: Pipeline, start: PipelineNode): Choices<string[] | undefined> {
  const ways = new Map([[start.id, { node: start, ids: [] as string[] }]]);
  const found = new Map<string, string[]>();
  for (const { node, ids } of ways.values()) {
    const rivals = rivalEdges(node);
    for (const edge of node.edges) {
      const further = rivals.includes(edge) && !ids.includes(edge.to) ? [...ids, edge.to] : ids;
      if (further.length > 0) found.set(JSON.stringify(further), further);
      const target = nodeOf(pipeline, edge.to);
      if (isDiamond(target)) ways.set(JSON.stringify([target.id, further]), { node: target, ids: further });
    }
    if (found.size > MOST_SUGGESTIONS) return { all: [undefined, ...found.values()], complete: false };
  }
  return { all: [undefined, ...found.values()], complete: true };
}

function rivalEdges({ edges }: PipelineNode): PipelineNode["edges"] {
  const plain = edges.filter(isPlain);
  return plain.length > 1 ? plain : [];
}
