import type { Store } from "@attractor/store";
import type { Pipeline } from "../../language/graph/pipeline.js";
import { findRun } from "../../record/find-run.js";
import { historyOf } from "../../record/history.js";
import { OfflineRun, type StepRecord } from "../replay/offline-run.js";
import { hasWord } from "./name-problems.js";
import { pipelineFor, type ScenarioOptions } from "./run-scenario.js";
import type { Scenario } from "./scenario.js";
import { runScripted } from "./scripted-run.js";
import { transcribe } from "./transcribe.js";

const MOST_RESUMES = 20;

/** The simplest scenario that does what these steps of a run did, and that expects as much. */
export function scenarioOfSteps(pipeline: Pipeline, steps: readonly StepRecord[], inputs: Scenario): Scenario {
  const original = new OfflineRun(pipeline);
  for (const { event, work } of steps) original.feed(event, work);
  const { path, stages } = original.ledger.history;
  const status = original.ending?.status ?? "paused";
  const mostVisits = [...stages.values()].reduce((most, { visit }) => Math.max(most, visit), 1);

  const { finish_order, ...script } = transcribe(pipeline, steps);
  const plain = { ...inputs, ...script };
  const { resumes: most } = runScripted(pipeline, { ...plain, resumes: MOST_RESUMES });
  const variants = Array.from({ length: most + 1 }, (_, unused) => ({
    ...plain,
    resumes: most - unused || undefined,
  })).flatMap((variant): Scenario[] => [variant, { ...variant, finish_order }]);
  const raised = variants.map((variant) => ({
    ...variant,
    max_visits: Math.max(mostVisits + 1, inputs.max_visits ?? 0),
  }));
  for (const variant of [...variants, ...raised]) {
    const { ending, edges, ledger } = runScripted(pipeline, variant).offline;
    // Branches that merely take their turns in another order make no difference.
    const sameVisits = ledger.history.path.toSorted().join("\n") === path.toSorted().join("\n");
    const sameEdges = [...original.edges].every((edge) => edges.has(edge));
    if (ending?.status === status && sameVisits && sameEdges)
      return { ...variant, expect: { status, path: ledger.history.path } };
  }
  return { ...plain, expect: { status, path } };
}

/** A recorded run as a scenario that expects the same path and status. Long outputs keep only their ends. */
export function scenarioFromRun(store: Store, reference: string, options: ScenarioOptions = {}): Scenario {
  const journal = findRun(store, reference);
  const entries = [...journal.read()];
  const { started, settings } = historyOf(entries);
  const variables = Object.entries(settings.variables).filter(([name]) => hasWord(started.source, name));
  const inputs = {
    name: `run ${journal.id}`,
    goal: settings.goal,
    vars: variables.length > 0 ? Object.fromEntries(variables) : undefined,
    max_visits: settings.bounds.maxVisits,
  };
  const steps = entries.flatMap(({ record }) => (record.type === "step" ? record : []));
  return scenarioOfSteps(pipelineFor(started.source, inputs, options), steps, inputs);
}
