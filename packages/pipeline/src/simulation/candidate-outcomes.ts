import type { Condition, Operator } from "../conditions/condition.js";
import { isStageStatus, type Outcome } from "../engine/outcome.js";
import { normalizeOutcomeWord } from "../graph/dialects.js";
import type { PipelineEdge } from "../graph/pipeline.js";

/** Values for the keys of a condition, `outcome` and `preferred_label` among them. */
type Assignment = Readonly<Record<string, string>>;

const MOST_ASSIGNMENTS = 16;
const OPPOSITES: Readonly<Record<Operator, Operator>> = {
  "=": "!=",
  "!=": "=",
  "<": ">=",
  ">=": "<",
  ">": "<=",
  "<=": ">",
  contains: "!=",
};

/** Outcomes that might take `edge` rather than one of its siblings. Only the router can say whether they do. */
export function candidateOutcomes(edge: PipelineEdge, siblings: readonly PipelineEdge[], base: Outcome): Outcome[] {
  const own = edge.condition ? satisfying(edge.condition, true) : [{}];
  const rivals = siblings.flatMap((other) =>
    other !== edge && other.condition ? [satisfying(other.condition, false)] : [],
  );
  const againstRivals = rivals.reduce(combine, [{}]);
  return [...own, ...combine(againstRivals, own)].flatMap((assignment) => outcomesOf(assignment, edge, base));
}

function outcomesOf(
  { outcome: word, preferred_label: label, ...context }: Assignment,
  edge: PipelineEdge,
  base: Outcome,
): Outcome[] {
  const status = word === undefined ? undefined : normalizeOutcomeWord(word);
  const ownWord = status !== undefined && !isStageStatus(status) ? status : undefined;
  const outcome: Outcome = {
    status: status === undefined ? base.status : isStageStatus(status) ? status : "success",
    preferredLabel: ownWord ?? label ?? base.preferredLabel,
    suggestedNextIds: [...(base.suggestedNextIds ?? []), edge.to],
    contextUpdates: { ...base.contextUpdates, ...context },
  };
  const labelled = edge.label !== "" && !edge.condition ? [{ ...outcome, preferredLabel: edge.label }] : [];
  return [...labelled, outcome];
}

/** Assignments under which a condition is likely to have the wanted value. */
function satisfying(condition: Condition, wanted: boolean): Assignment[] {
  switch (condition.type) {
    case "present":
      return [{ [condition.key]: wanted ? "true" : "" }];
    case "not":
      return satisfying(condition.operand, !wanted);
    case "compare": {
      const operator = wanted ? condition.operator : OPPOSITES[condition.operator];
      return valuesFor(condition.key, operator, condition.value).map((value) => ({ [condition.key]: value }));
    }
    case "and":
    case "or": {
      const parts = condition.operands.map((operand) => satisfying(operand, wanted));
      const needsAll = (condition.type === "and") === wanted;
      return needsAll ? parts.reduce(combine, [{}]) : parts.flat().slice(0, MOST_ASSIGNMENTS);
    }
  }
}

function valuesFor(key: string, operator: Operator, value: string): string[] {
  switch (operator) {
    case "!=":
      if (key === "outcome") return ["success", "fail", "partial_success"].filter((word) => word !== value);
      return [value === "" ? "simulated" : ""];
    case "<":
      return [String(Number(value) - 1)];
    case ">":
      return [String(Number(value) + 1)];
    default:
      return [value];
  }
}

function combine(first: readonly Assignment[], second: readonly Assignment[]): Assignment[] {
  const all = first.flatMap((a) => second.map((b) => ({ ...a, ...b })));
  return [...new Map(all.map((assignment) => [JSON.stringify(assignment), assignment])).values()].slice(
    0,
    MOST_ASSIGNMENTS,
  );
}
