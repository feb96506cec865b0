import { clausesOf } from "../language/conditions/clauses.js";
import { evaluateCondition } from "../language/conditions/evaluate-condition.js";
import { normalizeOutcomeWord } from "../language/graph/dialects.js";
import { normalizeLabel } from "../language/graph/labels.js";
import { kindOf } from "../language/graph/node-kinds.js";
import type { Pipeline, PipelineEdge, PipelineNode } from "../language/graph/pipeline.js";
import { asText, type Context, contextValue, initialContext, setPosition } from "./context.js";
import { isFailure, isStageStatus, type Outcome, type StageStatus } from "./outcome.js";
import { isDiamond, isPlain, nodeOf, testsFor, valuesTested } from "./routes.js";

/** The routing rule that chose a stage's successor. */
export type RouteRule =
  | "answer"
  | "condition"
  | "failed_branch"
  | "label"
  | "suggestion"
  | "weight"
  | "as_success"
  | "diamond"
  | "else"
  | "retry_target"
  | "continue"
  | "goal_gate"
  | "join";

export interface Route {
  readonly rule: RouteRule;
  readonly to: string;
  readonly edge?: PipelineEdge;
}

/** All that routing depends on. */
export interface Junction {
  readonly pipeline: Pipeline;
  readonly node: PipelineNode;
  readonly outcome: Outcome;
  readonly context: Context;
  /** The stage whose outcome this is: the node itself, unless that is a diamond. */
  readonly origin: PipelineNode;
  readonly inBranch: boolean;
  /** How often the cursor has been to each node. */
  readonly visits: ReadonlyMap<string, number>;
}

const SHOWN_VALUE_LENGTH = 120;

/** The route for a stage's final outcome, if it has one. */
export function chooseRoute(junction: Junction): Route | undefined {
  const { node, outcome } = junction;
  const { choice } = outcome;
  const chosen = choice && node.edges.find(({ to, label }) => to === choice.to && label === choice.label);
  if (chosen) return best("answer", [chosen]);
  if (outcome.status === "retry") return retryRoute(junction);
  if (outcome.status === "fail") return failureRoute(junction) ?? lastResort(junction);
  return onwardRoute(junction);
}

/** The route that the author drew for a failure: a condition, a diamond that deals with it, or an "else". */
export function failureRoute(junction: Junction, seen = new Set<PipelineNode>()): Route | undefined {
  const { edges } = junction.node;
  const hasElse = edges.some(({ condition }) => testsFor(condition, "success"));
  return (
    conditionRoute(junction) ??
    diamondRoute(junction, failureRoute, seen) ??
    (hasElse ? best("else", edges.filter(isPlain)) : undefined)
  );
}

/** The route of an edge that tests for `retry`, here or at a diamond that follows. */
export function retryRoute(junction: Junction, seen = new Set<PipelineNode>()): Route | undefined {
  const asking = holding(junction, "retry").filter(({ condition }) => testsFor(condition, "retry"));
  return best("condition", asking) ?? diamondRoute(junction, retryRoute, seen);
}

/** What the diamond at the end of a route will see, so that to look ahead is to get the answer that it will give. */
export function atDiamond(junction: Junction, { to, edge }: Pick<Route, "to" | "edge">): Junction {
  const { pipeline, context: before, visits } = junction;
  const context = edge?.loopRestart
    ? initialContext(pipeline, Number(before.get("internal.loop_restart_count")) + 1)
    : new Map(before);
  setPosition(context, to, (visits.get(to) ?? 0) + 1);
  return { ...junction, node: nodeOf(pipeline, to), context };
}

/** The edges whose condition holds, supposing that the stage ended with this status. */
export function holding(junction: Junction, status: StageStatus): PipelineEdge[] {
  return junction.node.edges.filter(
    (edge) => edge.condition && evaluateCondition(edge.condition, lookupFor(junction, edge, status)),
  );
}

/** The edges whose condition would hold for a failure and not for a success, best first. */
export function forFailureOnly(junction: Junction): PipelineEdge[] {
  const forSuccess = new Set(holding(junction, "success"));
  return holding(junction, "fail")
    .filter((edge) => !forSuccess.has(edge))
    .sort(byPriority);
}

/** An edge's condition with the values that it saw, as in `outcome=success (outcome is "fail")`. */
export function describeTest(junction: Junction, edge: PipelineEdge): string {
  const lookup = lookupFor(junction, edge, junction.outcome.status);
  const keys = new Set(edge.condition && clausesOf(edge.condition).map(({ key }) => key));
  const values = [...keys].map((key) => {
    const value = lookup(key);
    const shown = value.length > SHOWN_VALUE_LENGTH ? `...${value.slice(-SHOWN_VALUE_LENGTH)}` : value;
    return `${key} is ${JSON.stringify(shown.toWellFormed())}`;
  });
  return `${edge.conditionText} (${values.join(", ")})`;
}

function onwardRoute(junction: Junction): Route | undefined {
  const { status } = junction.outcome;
  return (
    failedBranchRoute(junction) ??
    conditionRoute(junction) ??
    plainRoute(junction) ??
    (status === "success" ? undefined : best("as_success", holding(junction, "success")))
  );
}

/** A join that lost some of its branches takes the edge drawn for failure, unless another condition holds. */
function failedBranchRoute(junction: Junction): Route | undefined {
  if (junction.outcome.status !== "partial_success" || kindOf(junction.origin.type).role !== "joins") return undefined;
  const forFailure = forFailureOnly(junction);
  const byCondition = conditionRoute(junction)?.edge;
  return best("failed_branch", byCondition ? forFailure.filter((edge) => edge === byCondition) : forFailure);
}

function conditionRoute(junction: Junction): Route | undefined {
  return ownWordRoute(junction, new Set()) ?? best("condition", holding(junction, junction.outcome.status));
}

function ownWordRoute(junction: Junction, seen: Set<PipelineNode>): Route | undefined {
  const word = ownWord(junction.outcome);
  if (word === undefined) return undefined;
  const naming = holding(junction, junction.outcome.status).filter(({ condition }) => testsFor(condition, word));
  return best("condition", naming) ?? diamondRoute(junction, ownWordRoute, seen);
}

function plainRoute({ node, outcome }: Junction): Route | undefined {
  const plain = node.edges.filter(isPlain);
  const labelled = outcome.preferredLabel
    ? plain.filter(({ label }) => normalizeLabel(label) === normalizeLabel(outcome.preferredLabel ?? ""))
    : plain.filter(({ label }) => normalizeOutcomeWord(normalizeLabel(label)) === outcome.status);
  const suggestedId = outcome.suggestedNextIds?.find((id) => plain.some(({ to }) => to === id));
  const suggested = plain.filter(({ to }) => to === suggestedId);
  return best("label", labelled) ?? best("suggestion", suggested) ?? best("weight", plain);
}

function diamondRoute(
  junction: Junction,
  routeAt: (junction: Junction, seen: Set<PipelineNode>) => Route | undefined,
  seen: Set<PipelineNode>,
): Route | undefined {
  seen.add(junction.node);
  const onward = junction.node.edges
    .filter(isPlain)
    .sort(byPriority)
    .find((edge) => {
      const node = nodeOf(junction.pipeline, edge.to);
      return isDiamond(node) && !seen.has(node) && routeAt(atDiamond(junction, { to: node.id, edge }), seen);
    });
  return onward && best("diamond", [onward]);
}

function lastResort(junction: Junction): Route | undefined {
  const { pipeline, node, origin, inBranch } = junction;
  const to = node.retryTargets[0] ?? (node.goalGate && !inBranch ? pipeline.retryTargets[0] : undefined);
  if (to !== undefined) return { rule: "retry_target", to };
  const onward = node.continueOnFailure || origin.continueOnFailure ? plainRoute(junction) : undefined;
  return onward && { ...onward, rule: "continue" };
}

/** An author's own outcome word travels as the label of a success. A failure's label is never one. */
function ownWord({ status, preferredLabel }: Outcome): string | undefined {
  const word = preferredLabel && !isFailure(status) ? normalizeOutcomeWord(normalizeLabel(preferredLabel)) : undefined;
  return word === undefined || isStageStatus(word) ? undefined : word;
}

function lookupFor({ outcome, context }: Junction, edge: PipelineEdge, status: StageStatus): (key: string) => string {
  return (key) => {
    if (key === "preferred_label") return outcome.preferredLabel ?? "";
    if (key !== "outcome") return asText(contextValue(context, key));
    const word = ownWord(outcome);
    return word !== undefined && valuesTested(edge, "outcome").includes(word) ? word : status;
  };
}

function best(rule: RouteRule, edges: readonly PipelineEdge[]): Route | undefined {
  const [edge] = edges.toSorted(byPriority);
  return edge && { rule, to: edge.to, edge };
}

function byPriority(a: PipelineEdge, b: PipelineEdge): number {
  return b.weight - a.weight || Number(a.to > b.to) - Number(a.to < b.to);
}
