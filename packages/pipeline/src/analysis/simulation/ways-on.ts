import { asText, contextValue } from "../../engine/context.js";
import type { Outcome } from "../../engine/outcome.js";
import type { PreviewedStage } from "../../engine/preview.js";
import { previewRoute } from "../../engine/preview.js";
import type { Condition } from "../../language/conditions/condition.js";
import { clausesOf } from "../../language/conditions/condition.js";
import { routesOf } from "../../language/graph/edges.js";
import type { PipelineEdge, PipelineNode } from "../../language/graph/pipeline.js";
import { isVerificationKey } from "../../record/verification.js";
import { assumedKeys } from "../../stages/verification/confidence.js";
import { distinctAssignments } from "../outcomes/assignments.js";
import { POSITIONAL, type Readers } from "../outcomes/key-flow.js";
import { withItemValues } from "../outcomes/made-up-lists.js";
import { possibleReports, possibleSuggestions } from "../outcomes/possible-reports.js";

/** An outcome, and where the router takes it: through any diamonds, to the next stage that does something. */
export interface Way {
  readonly outcome: Outcome;
  readonly edges: readonly PipelineEdge[];
  readonly to: PipelineNode;
  /** It arrives as a failure that nothing has excused. */
  readonly failing: boolean;
}

/** The ways on from a stage. With `given`, the status and label are settled and only the context is free. */
export function waysOn(stage: PreviewedStage, given: Outcome | undefined): Way[] {
  const { pipeline, node, context } = stage;
  const reports = given
    ? possibleSuggestions(pipeline, node).all.map((suggestedNextIds) => ({ suggestedNextIds, ...given }))
    : possibleReports(pipeline, node).all.map((report) => ({ ...report, verdict: true }));
  const changes = distinctAssignments(readersOfRoutes(stage)).all.map((values) =>
    Object.entries(values).filter(
      ([key, value]) => isVerificationKey(key) || value !== asText(contextValue(context, key)),
    ),
  );
  // What the run was given, and what earlier stages invented, stays unless a route needs it changed.
  const updates = [[], ...changes].map((changed) => ({ ...given?.contextUpdates, ...Object.fromEntries(changed) }));
  return reports.flatMap((report) => {
    const assumed = assumedKeys(node, report.status);
    return updates.flatMap((own) => follow(stage, { ...report, contextUpdates: { ...assumed, ...own } }) ?? []);
  });
}

/** A simulation looks only one stage ahead, so any stage may set any key that its own routes test. */
function readersOfRoutes({ pipeline, node }: PreviewedStage): Readers {
  const readers = new Map<string, Set<Condition>>();
  for (const { condition } of routesOf(pipeline, node)) {
    if (!condition) continue;
    for (const { key } of clausesOf(condition)) {
      if (!POSITIONAL.has(key)) readers.set(key, (readers.get(key) ?? new Set()).add(condition));
    }
  }
  return readers;
}

function follow(stage: PreviewedStage, madeUp: Outcome): Way | undefined {
  const outcome = withItemValues(madeUp, stage.context);
  const { routes, to, failing } = previewRoute(stage, outcome);
  return to && { outcome, edges: routes.flatMap(({ edge }) => edge ?? []), to, failing };
}
