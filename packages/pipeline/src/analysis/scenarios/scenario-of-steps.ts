import type { Pipeline } from "../../language/graph/pipeline.js";
import { Rehearsal, type StepRecord } from "../replay/rehearsal.js";
import { perform } from "./perform.js";
import type { Scenario } from "./scenario.js";
import { transcribe } from "./transcribe.js";

/** The simplest scenario that does what these steps of a run did, and that expects as much. */
export function scenarioOfSteps(pipeline: Pipeline, steps: readonly StepRecord[], inputs: Scenario): Scenario {
  const original = new Rehearsal(pipeline);
  for (const { event, work } of steps) original.feed(event, work);
  const { path, stages } = original.ledger.history;
  const status = original.ending?.status ?? "paused";
  const mostVisits = [...stages.values()].reduce((most, { visit }) => Math.max(most, visit), 1);

  const { finish_order, ...script } = transcribe(pipeline, steps);
  const plain = { ...inputs, ...script };
  const variants = [plain, { ...plain, finish_order }];
  const raised = variants.map((variant) => ({
    ...variant,
    max_visits: Math.max(mostVisits + 1, inputs.max_visits ?? 0),
  }));
  for (const variant of [...variants, ...raised]) {
    const { ending, edges, ledger } = perform(pipeline, variant).rehearsal;
    // Branches that merely take their turns in another order make no difference.
    const sameVisits = ledger.history.path.toSorted().join("\n") === path.toSorted().join("\n");
    const sameEdges = [...original.edges].every((edge) => edges.has(edge));
    if (ending?.status === status && sameVisits && sameEdges)
      return { ...variant, expect: { status, path: ledger.history.path } };
  }
  return { ...plain, expect: { status, path } };
}
