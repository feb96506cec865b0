import type { Pipeline, PipelineSource } from "../language/graph/pipeline.js";
import { type PreparedPipeline, type PrepareOptions, preparePipeline } from "../language/prepare-pipeline.js";
import { type Diagnostic, InvalidPipelineError } from "../language/text/diagnostic.js";
import { type RunSettings, withDefaultBounds } from "./settings.js";

export interface PreparedRun {
  readonly pipeline: Pipeline;
  readonly diagnostics: readonly Diagnostic[];
}

/** Stands in for `preparePipeline`, so that a host of many runs can do that work on another thread, or refuse it. */
export type Preparer = (source: PipelineSource, options: PrepareOptions) => Promise<PreparedPipeline>;

type Settings = Pick<RunSettings, "goal" | "defaultGoal" | "variables" | "simulate" | "defaultBounds">;

interface Services extends Pick<PrepareOptions, "transforms" | "rules"> {
  readonly handlers?: object;
  readonly prepare?: Preparer;
}

/** Reads and checks a pipeline for a run with these settings, and throws if it has errors. */
export function prepareRun(source: PipelineSource, settings: Settings, services: Services): PreparedRun {
  return runOf(preparePipeline(source, optionsOf(settings, services)), settings);
}

/** Like `prepareRun`, but by the host's own `prepare` if it has one. */
export async function prepareRunByHost(
  source: PipelineSource,
  settings: Settings,
  services: Services,
): Promise<PreparedRun> {
  const { prepare = preparePipeline } = services;
  return runOf(await prepare(source, optionsOf(settings, services)), settings);
}

function optionsOf(
  { goal, defaultGoal, variables, simulate }: Settings,
  { transforms, rules, handlers = {} }: Services,
): PrepareOptions {
  const purpose = simulate ? "simulate" : "run";
  return { goal, defaultGoal, variables, transforms, rules, purpose, handlerTypes: Object.keys(handlers) };
}

function runOf(prepared: PreparedPipeline, { defaultBounds }: Settings): PreparedRun {
  if (!prepared.ok) throw new InvalidPipelineError(prepared.diagnostics);
  const { pipeline, diagnostics } = prepared;
  return { pipeline: withDefaultBounds(pipeline, defaultBounds), diagnostics };
}
