import type { Pipeline, PipelineSource } from "../language/graph/pipeline.js";
import type { PrepareOptions } from "../language/prepare-pipeline.js";
import { preparePipeline } from "../language/prepare-pipeline.js";
import { type Diagnostic, InvalidPipelineError } from "../language/text/diagnostic.js";
import { type RunSettings, withDefaultBounds } from "./settings.js";

export interface PreparedRun {
  readonly pipeline: Pipeline;
  readonly diagnostics: readonly Diagnostic[];
}

/** Reads and checks a pipeline for a run with these settings, and throws if it has errors. */
export function prepareRun(
  source: PipelineSource,
  {
    goal,
    defaultGoal,
    variables,
    simulate,
    defaultBounds,
  }: Pick<RunSettings, "goal" | "defaultGoal" | "variables" | "simulate" | "defaultBounds">,
  { transforms, rules, handlers = {} }: Pick<PrepareOptions, "transforms" | "rules"> & { readonly handlers?: object },
): PreparedRun {
  const purpose = simulate ? "simulate" : "run";
  const prepared = preparePipeline(source, {
    goal,
    defaultGoal,
    variables,
    transforms,
    rules,
    purpose,
    handlerTypes: Object.keys(handlers),
  });
  if (!prepared.ok) throw new InvalidPipelineError(prepared.diagnostics);
  const { pipeline, diagnostics } = prepared;
  return { pipeline: withDefaultBounds(pipeline, defaultBounds), diagnostics };
}
