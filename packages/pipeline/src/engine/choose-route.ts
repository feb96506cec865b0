import { clausesOf } from "../language/conditions/condition.js";
import { evaluateCondition } from "../language/conditions/evaluate-condition.js";
import { isDiamond, nodeOf } from "../language/graph/edges.js";
import { expandVariables } from "../language/graph/expand-variables.js";
import { kindOf } from "../language/graph/node-kinds.js";
import type { Pipeline, PipelineEdge, PipelineNode } from "../language/graph/pipeline.js";
import { normalizeOutcomeWord } from "../language/text/dialects.js";
import { normalizeLabel } from "../language/text/labels.js";
import { asText, type Context, contextValue, restartedContext, setPosition } from "./context.js";
import { itemText } from "./items.js";
import { isFailure, isStageStatus, type Outcome, type StageStatus } from "./outcome.js";
import { isPlain, testsFor, valuesTested } from "./routes.js";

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
export interface RouteInput {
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
export function chooseRoute(input: RouteInput): Route | undefined {
  const { node, outcome } = input;
  const { choice } = outcome;
  const chosen = choice && node.edges.find(({ to, label }) => to === choice.to && label === choice.label);
  if (chosen) return best("answer", [chosen]);
  if (outcome.status === "retry") return retryRoute(input);
  if (outcome.status === "fail") return failureRoute(input) ?? lastResort(input);
  return onwardRoute(input);
}

/** The route that the author drew for a failure: a condition, a diamond that deals with it, or an "else". */
export function failureRoute(input: RouteInput, seen = new Set<PipelineNode>()): Route | undefined {
  const { edges } = input.node;
  const hasElse = edges.some(({ condition }) => testsFor(condition, "success"));
  return (
    conditionRoute(input) ??
    diamondRoute(input, failureRoute, seen) ??
    (hasElse ? best("else", edges.filter(isPlain)) : undefined)
  );
}

/** The route of an edge that tests for `retry`, here or at a diamond that follows. */
export function retryRoute(input: RouteInput, seen = new Set<PipelineNode>()): Route | undefined {
  const asking = holding(input, "retry").filter(({ condition }) => testsFor(condition, "retry"));
  return best("condition", asking) ?? diamondRoute(input, retryRoute, seen);
}

/** What the diamond at the end of a route will see, so that to look ahead is to get the answer that it will give. */
export function atDiamond(input: RouteInput, { to, edge }: Pick<Route, "to" | "edge">): RouteInput {
  const { pipeline, context: before, visits } = input;
  const context = edge?.loopRestart
    ? restartedContext(pipeline, before, Number(before.get("internal.loop_restart_count")) + 1)
    : new Map(before);
  setPosition(context, to, (visits.get(to) ?? 0) + 1);
  return { ...input, node: nodeOf(pipeline, to), context };
}

/** The edges whose condition holds, supposing that the stage ended with this status. */
export function holding(input: RouteInput, status: StageStatus): PipelineEdge[] {
  const withItems = (value: string): string => expandVariables(value, (name) => itemText(input.context, name));
  return input.node.edges.filter(
    (edge) => edge.condition && evaluateCondition(edge.condition, lookupFor(input, edge, status), withItems),
  );
}

/** The edges whose condition would hold for a failure and not for a success, best first. */
export function forFailureOnly(input: RouteInput): PipelineEdge[] {
  const forSuccess = new Set(holding(input, "success"));
  return holding(input, "fail")
    .filter((edge) => !forSuccess.has(edge))
    .sort(byPriority);
}

/** An edge's condition with the values that it saw, as in `outcome=success (outcome is "fail")`. */
export function describeTest(input: RouteInput, edge: PipelineEdge): string {
  const lookup = lookupFor(input, edge, input.outcome.status);
  const keys = new Set(edge.condition && clausesOf(edge.condition).map(({ key }) => key));
  const values = [...keys].map((key) => {
    const value = lookup(key);
    const shown = value.length > SHOWN_VALUE_LENGTH ? `...${value.slice(-SHOWN_VALUE_LENGTH)}` : value;
    return `${key} is ${JSON.stringify(shown.toWellFormed())}`;
  });
  return `${edge.conditionText} (${values.join(", ")})`;
}

function onwardRoute(input: RouteInput): Route | undefined {
  const { status } = input.outcome;
  return (
    failedBranchRoute(input) ??
    conditionRoute(input) ??
    plainRoute(input) ??
    (status === "success" ? undefined : best("as_success", holding(input, "success")))
  );
}

/** A join that lost some of its branches takes the edge drawn for failure, unless another condition holds. */
function failedBranchRoute(input: RouteInput): Route | undefined {
  if (input.outcome.status !== "partial_success" || kindOf(input.origin.type).role !== "joins") return undefined;
  const forFailure = forFailureOnly(input);
  const byCondition = conditionRoute(input)?.edge;
  return best("failed_branch", byCondition ? forFailure.filter((edge) => edge === byCondition) : forFailure);
}

function conditionRoute(input: RouteInput): Route | undefined {
  return ownWordRoute(input, new Set()) ?? best("condition", holding(input, input.outcome.status));
}

function ownWordRoute(input: RouteInput, seen: Set<PipelineNode>): Route | undefined {
  const word = ownWord(input.outcome);
  if (word === undefined) return undefined;
  const naming = holding(input, input.outcome.status).filter(({ condition }) => testsFor(condition, word));
  return best("condition", naming) ?? diamondRoute(input, ownWordRoute, seen);
}

function plainRoute({ node, outcome }: RouteInput): Route | undefined {
  const plain = node.edges.filter(isPlain);
  const labelled = outcome.preferredLabel
    ? plain.filter(({ label }) => normalizeLabel(label) === normalizeLabel(outcome.preferredLabel ?? ""))
    : plain.filter(({ label }) => label !== "" && normalizeOutcomeWord(normalizeLabel(label)) === outcome.status);
  const suggestedId = outcome.suggestedNextIds?.find((id) => plain.some(({ to }) => to === id));
  const suggested = plain.filter(({ to }) => to === suggestedId);
  return best("label", labelled) ?? best("suggestion", suggested) ?? best("weight", plain);
}

function diamondRoute(
  input: RouteInput,
  routeAt: (input: RouteInput, seen: Set<PipelineNode>) => Route | undefined,
  seen: Set<PipelineNode>,
): Route | undefined {
  seen.add(input.node);
  const onward = input.node.edges
    .filter(isPlain)
    .sort(byPriority)
    .find((edge) => {
      const node = nodeOf(input.pipeline, edge.to);
      return isDiamond(node) && !seen.has(node) && routeAt(atDiamond(input, { to: node.id, edge }), seen);
    });
  return onward && best("diamond", [onward]);
}

function lastResort(input: RouteInput): Route | undefined {
  const { pipeline, node, origin, inBranch } = input;
  const to = node.retryTargets[0] ?? (node.goalGate && !inBranch ? pipeline.retryTargets[0] : undefined);
  if (to !== undefined) return { rule: "retry_target", to };
  const onward = node.continueOnFailure || origin.continueOnFailure ? plainRoute(input) : undefined;
  return onward && { ...onward, rule: "continue" };
}

/** An author's own outcome word travels as the label of a success. A failure's label is never one. */
function ownWord({ status, preferredLabel }: Outcome): string | undefined {
  const word = preferredLabel && !isFailure(status) ? normalizeOutcomeWord(normalizeLabel(preferredLabel)) : undefined;
  return word === undefined || isStageStatus(word) ? undefined : word;
}

function lookupFor({ outcome, context }: RouteInput, edge: PipelineEdge, status: StageStatus): (key: string) => string {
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
