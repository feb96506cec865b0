import { toSource } from "../../language/dot/parse-source.js";
import type { Pipeline, PipelineSource } from "../../language/graph/pipeline.js";
import { type PrepareOptions, validateOrThrow } from "../../language/prepare-pipeline.js";
import { unkeptOrder, unmetExpectations, unusedScripts } from "./expectations.js";
import { nameProblems } from "./name-problems.js";
import { type KeyPath, type Problem, type Scenario, ScenarioError, scenarioSchema } from "./scenario.js";
import { runScripted } from "./scripted-run.js";
import { shapeProblems } from "./shape-problems.js";

/** What a pipeline needs to be read as its runs read it. */
export type ScenarioOptions = Pick<PrepareOptions, "transforms" | "rules" | "handlerTypes">;

/** What came of a scenario. */
export interface ScenarioResult {
  readonly name: string;
  /** The expectations that were not met. A scenario from a file has their lines. */
  readonly failures: readonly { readonly message: string; readonly line?: number }[];
  readonly status: "success" | "fail" | "paused";
  readonly path: readonly string[];
  /** The edges that were taken, by their place in `Pipeline.edges`. */
  readonly edges: readonly number[];
  /** Each prompt and question, in the order that their stages ended. */
  readonly prompts: readonly { readonly node: string; readonly visit: number; readonly text: string }[];
}

export interface ReadyScenario {
  readonly scenario: Scenario;
  readonly pipeline: Pipeline;
}

/** Runs one scenario on the real engine. It calls no model, runs no command and does not sleep. */
export function runScenario(
  source: PipelineSource | string,
  scenario: Scenario,
  options: ScenarioOptions = {},
): ScenarioResult {
  const ready = scenarioReader(toSource(source), options)(scenario);
  if (!Array.isArray(ready)) return resultOf(ready, "scenario", () => undefined);
  throw new ScenarioError(ready.map(({ at, message }) => `${at.join(".") || "scenario"}: ${message}`).join("\n"));
}

/** Makes a function that gives a scenario with its pipeline, or what is wrong with it. An invalid pipeline is thrown. */
export function scenarioReader(
  source: PipelineSource,
  options: ScenarioOptions,
): (written: unknown) => ReadyScenario | Problem[] {
  const byInputs = new Map<string, Pipeline>();
  return (written) => {
    const { data: scenario, error } = scenarioSchema.safeParse(written);
    if (!scenario) return shapeProblems(error.issues);
    const inputs = JSON.stringify([scenario.goal, scenario.vars]);
    const pipeline = byInputs.get(inputs) ?? pipelineFor(source, scenario, options);
    byInputs.set(inputs, pipeline);
    const problems = nameProblems(source, pipeline, scenario);
    return problems.length > 0 ? problems : { scenario, pipeline };
  };
}

export function pipelineFor(source: PipelineSource, { goal, vars = {} }: Scenario, options: ScenarioOptions): Pipeline {
  const variables = Object.fromEntries(Object.entries(vars).map(([name, value]) => [name, String(value)]));
  return validateOrThrow(source, { ...options, goal, variables });
}

export function resultOf(
  { pipeline, scenario }: ReadyScenario,
  defaultName: string,
  lineOf: (at: KeyPath) => number | undefined,
): ScenarioResult {
  const scripted = runScripted(pipeline, scenario);
  const { offline, attempts } = scripted;
  const unmet = [...unmetExpectations(scripted, scenario.expect ?? {})];
  const failures =
    unmet.length > 0
      ? unmet.map(({ at, message }) => ({ at: ["expect", ...at], message }))
      : [...unkeptOrder(scripted, scenario.finish_order ?? []), ...unusedScripts(scripted, scenario)];
  return {
    name: scenario.name || defaultName,
    failures: failures.map(({ at, message }) => ({ message, line: lineOf(at) })),
    status: offline.ending?.status ?? "paused",
    path: offline.ledger.history.path,
    edges: [...offline.edges],
    prompts: attempts.flatMap(({ order, visit, prompt }) =>
      prompt === undefined ? [] : { node: order.node, visit, text: prompt },
    ),
  };
}
