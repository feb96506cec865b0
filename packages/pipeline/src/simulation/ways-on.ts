import { chooseRoute, type Junction } from "../engine/choose-route.js";
import { applyUpdates } from "../engine/context.js";
import { isFailure, type Outcome } from "../engine/outcome.js";
import { afterLastAttempt, wantsRetry } from "../engine/retry-stage.js";
import { isDiamond, nodeOf } from "../engine/routes.js";
import type { PipelineEdge, PipelineNode } from "../graph/pipeline.js";
import { candidateOutcomes } from "./candidate-outcomes.js";

/** An outcome, and where the router takes it: through any diamonds, to the next stage that does something. */
export interface Way {
  readonly outcome: Outcome;
  readonly edges: readonly PipelineEdge[];
  readonly to: PipelineNode;
  /** It arrives as a failure that nothing has excused. */
  readonly failing: boolean;
}

type Place = Omit<Junction, "outcome">;

const MOST_CANDIDATES = 256;

/** The ways on from a stage. With `given`, the status and label are settled and only the context is free. */
export function waysOn(place: Place, given: Outcome | undefined): Way[] {
  const bases: Outcome[] = given ? [given] : [{ status: "success" }, { status: "fail" }];
  const candidates = bases.flatMap((base) => [
    ...through(place, place.node, base, new Set()).slice(0, MOST_CANDIDATES),
    base,
  ]);
  return candidates.flatMap((candidate) => {
    const outcome = given
      ? { ...given, suggestedNextIds: candidate.suggestedNextIds, contextUpdates: candidate.contextUpdates }
      : { ...candidate, verdict: true };
    return follow(place, outcome) ?? [];
  });
}

function through(place: Place, node: PipelineNode, base: Outcome, seen: ReadonlySet<PipelineNode>): Outcome[] {
  const found: Outcome[] = [];
  for (const edge of node.edges) {
    const target = nodeOf(place.pipeline, edge.to);
    const outcomes = candidateOutcomes(edge, node.edges, base);
    found.push(...outcomes);
    if (!isDiamond(target) || seen.has(target) || found.length > MOST_CANDIDATES) continue;
    for (const outcome of outcomes.slice(0, 2))
      found.push(...through(place, target, outcome, new Set([...seen, target])));
  }
  return found;
}

function follow(place: Place, reported: Outcome): Way | undefined {
  const context = new Map(place.context);
  applyUpdates(context, reported.contextUpdates);
  let junction: Junction = { ...place, context, outcome: reported };
  if (wantsRetry(junction)) junction = { ...junction, outcome: afterLastAttempt(junction) };
  const edges: PipelineEdge[] = [];
  for (const seen = new Set<PipelineNode>(); !seen.has(junction.node); ) {
    seen.add(junction.node);
    const route = chooseRoute(junction);
    if (!route) return undefined;
    if (route.edge) edges.push(route.edge);
    const to = nodeOf(place.pipeline, route.to);
    if (!isDiamond(to))
      return { outcome: reported, edges, to, failing: isFailure(junction.outcome.status) && route.rule !== "continue" };
    junction = { ...junction, node: to };
  }
  return undefined;
}
