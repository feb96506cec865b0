import type { Transform } from "../language/graph/graph.js";
import { resolveNodeTypes } from "../language/graph/node-kinds.js";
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

type Settings = Pick<
  RunSettings,
  "goal" | "defaultGoal" | "variables" | "simulate" | "defaultBounds" | "languageVersion"
>;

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

/** A journal holds the branches that were really run, and 0.1.0 ran one for each edge. */
const withoutLists: Transform = {
  apply(graph) {
    const types = resolveNodeTypes(graph, []);
    const nodes = graph.nodes.map((node) => {
      const { for_each, land_command, ...attributes } = node.attributes;
      return types.get(node.id)?.type === "parallel" ? { ...node, attributes } : node;
    });
    return { ...graph, nodes };
  },
};

/** The transforms under which a run's pipeline means what it did when the run began. */
export function transformsFor(
  version: Settings["languageVersion"],
  given: readonly Transform[] = [],
): readonly Transform[] {
  return version ? given : [...given, withoutLists];
}

function optionsOf(
  { goal, defaultGoal, variables, simulate, languageVersion }: Settings,
  { transforms: given, rules, handlers = {} }: Services,
): PrepareOptions {
  const transforms = transformsFor(languageVersion, given);
  const purpose = simulate ? "simulate" : "run";
  return { goal, defaultGoal, variables, transforms, rules, purpose, handlerTypes: Object.keys(handlers) };
}

function runOf(prepared: PreparedPipeline, { defaultBounds }: Settings): PreparedRun {
  if (!prepared.ok) throw new InvalidPipelineError(prepared.diagnostics);
  const { pipeline, diagnostics } = prepared;
  return { pipeline: withDefaultBounds(pipeline, defaultBounds), diagnostics };
}
