import type { Condition } from "../language/conditions/condition.js";
import { clausesOf } from "../language/conditions/condition.js";
import { decidedNodes, routesOf } from "../language/graph/edges.js";
import type { Pipeline, PipelineEdge, PipelineNode } from "../language/graph/pipeline.js";
import { normalizeOutcomeWord } from "../language/text/dialects.js";
import { normalizeLabel } from "../language/text/labels.js";
import { failure, isStageStatus, type Outcome, type StageStatus } from "./outcome.js";

export function isPlain(edge: PipelineEdge): boolean {
  return edge.condition === undefined;
}

/** Whether a condition asks for this outcome by name, rather than merely allowing it. */
export function testsFor(condition: Condition | undefined, word: string, negated = false): boolean {
  switch (condition?.type) {
    case "compare":
      return condition.key === "outcome" && condition.value === word && condition.operator === (negated ? "!=" : "=");
    case "not":
      return testsFor(condition.operand, word, !negated);
    case "and":
    case "or":
      return condition.operands.some((operand) => testsFor(operand, word, negated));
    default:
      return false;
  }
}

/** The values that an edge's condition compares a key with. */
export function valuesTested(edge: PipelineEdge, key: string): string[] {
  const clauses = edge.condition ? clausesOf(edge.condition) : [];
  return clauses.flatMap((clause) => (clause.type === "compare" && clause.key === key ? [clause.value] : []));
}

/** Whether an LLM stage fails if it gives no verdict. Only where the reply is all of the work is silence a success. */
export function needsVerdict(pipeline: Pipeline, node: PipelineNode): boolean {
  const { tools, readOnly, autoStatus } = node.llm;
  return !autoStatus && ((tools && !readOnly) || routesOnVerdict(pipeline, node));
}

/** Whether a model may end this stage so. Work that it left undone goes on only where the author has said that it may. */
export function modelMayReport(pipeline: Pipeline, node: PipelineNode, status: StageStatus): boolean {
  if ((status !== "partial_success" && status !== "skipped") || node.allowPartial) return true;
  return routesOf(pipeline, node).some(
    ({ condition, label }) => testsFor(condition, status) || normalizeOutcomeWord(normalizeLabel(label)) === status,
  );
}

/** Whether it would be a guess to choose this stage's route without its verdict. */
export function routesOnVerdict(pipeline: Pipeline, node: PipelineNode): boolean {
  const testsOutcome = ({ condition }: PipelineEdge): boolean =>
    condition !== undefined && clausesOf(condition).some(({ key }) => key === "outcome" || key === "preferred_label");
  return decidedNodes(pipeline, node).some(
    ({ edges, goalGate }) =>
      goalGate || edges.some(testsOutcome) || edges.filter((edge) => isPlain(edge) && edge.label !== "").length > 1,
  );
}

/** The label, as a route spells it, that a stage meant by this text. */
export function routeLabel(pipeline: Pipeline, node: PipelineNode, text: string): string | undefined {
  const routes = routesOf(pipeline, node);
  const names = [
    ...routes.flatMap((edge) => valuesTested(edge, "preferred_label")),
    ...routes.flatMap((edge) => valuesTested(edge, "outcome")),
    ...routes.map(({ label }) => label),
  ];
  const wanted = normalizeLabel(text);
  return names.find((name) => name === text) ?? names.find((name) => name !== "" && normalizeLabel(name) === wanted);
}

/** Reads the word that a stage gave as its outcome. An author's own word counts only if a route names it. */
export function outcomeOfWord(pipeline: Pipeline, node: PipelineNode, text: string): Outcome {
  const word = normalizeOutcomeWord(text);
  if (isStageStatus(word)) return { status: word };
  const preferredLabel = routeLabel(pipeline, node, word);
  if (preferredLabel !== undefined) return { status: "success", preferredLabel };
  return failure(`it reported the outcome "${text}", which is not a standard one and which no route names`);
}
