import type { Store } from "@attractor/store";
import { findRun } from "../../record/find-run.js";
import { historyOf } from "../../record/history.js";
import { hasWord } from "./name-problems.js";
import { pipelineFor, type ScenarioOptions } from "./run-scenario.js";
import type { Scenario } from "./scenario.js";
import { scenarioOfSteps } from "./scenario-of-steps.js";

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
