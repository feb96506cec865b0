import { parseSource, toSource } from "./dot/parse-source.js";
import { withOurSpellings } from "./graph/attribute-names.js";
import { inlineFiles } from "./graph/file-references.js";
import type { RuleFinding } from "./graph/finding.js";
import type { Graph, Transform } from "./graph/graph.js";
import type { Pipeline, PipelineSource } from "./graph/pipeline.js";
import { type Inputs, readPipeline } from "./graph/read-pipeline.js";
import type { LintRule, Purpose } from "./lint/lint-rule.js";
import { locateFindings } from "./lint/locate.js";
import { builtInRules } from "./lint/rules/built-in-rules.js";
import { applyStylesheet } from "./stylesheet/apply-stylesheet.js";
import { type Diagnostic, InvalidPipelineError } from "./text/diagnostic.js";
import { own } from "./text/own.js";

/** How a pipeline is read and checked. */
export interface PrepareOptions extends Inputs {
  /** Applied in order, after `@file`s and the stylesheet. */
  readonly transforms?: readonly Transform[];
  /** Run after the built-in rules. */
  readonly rules?: readonly LintRule[];
  /** For "run", what cannot be honoured is an error, not a warning. The default is "validate". */
  readonly purpose?: Purpose;
}

/** A pipeline that is ready to run, or the errors that stop it. */
export type PreparedPipeline = {
  readonly diagnostics: readonly Diagnostic[];
  /** How many nodes the file has, before any transform. */
  readonly nodes: number;
  readonly edges: number;
} & ({ readonly ok: true; readonly pipeline: Pipeline } | { readonly ok: false; readonly pipeline?: undefined });

/** Parses, transforms and checks a pipeline and its children. It reads no file: see `readPipelineSource`. */
export function preparePipeline(input: PipelineSource | string, options: PrepareOptions = {}): PreparedPipeline {
  const steps = preparing(toSource(input), options);
  let step = steps.next();
  while (!step.done) step = steps.next();
  return step.value;
}

/** `preparePipeline` in steps, between which a host that must stay responsive can do other work. */
export function* preparing(source: PipelineSource, options: PrepareOptions): Generator<void, PreparedPipeline> {
  const parsed = parseSource(source);
  if (!parsed.ok) return { ok: false, diagnostics: [parsed.diagnostic], nodes: 0, edges: 0 };

  const { transforms = [], rules = [], handlerTypes = [], purpose = "validate" } = options;
  yield;
  let graph = applyStylesheet(inlineFiles(parsed.graph, source.files));
  for (const transform of transforms) {
    yield;
    graph = applyTransform(graph, transform);
  }
  yield;
  const { pipeline, findings } = readPipeline(graph, options);
  const stages = graph.nodes.flatMap((node) => {
    const stage = pipeline.nodes.get(node.id);
    return stage ? { node, stage } : [];
  });
  const context = { pipeline, stages, source, handlerTypes, goalGiven: options.goal !== undefined, purpose };
  const found: RuleFinding[] = [...findings];
  for (const rule of [...builtInRules, ...rules]) {
    yield;
    for (const finding of rule.apply(graph, context)) found.push({ ...finding, rule: rule.name });
  }
  const diagnostics = [
    ...locateFindings(found, { graph, file: source.path, lines: parsed.lines, purpose }),
    ...(yield* checkChildren(pipeline, source, options)),
  ];
  const summary = { diagnostics, nodes: parsed.graph.nodes.length, edges: parsed.graph.edges.length };
  const hasErrors = diagnostics.some(({ severity }) => severity === "error");
  return hasErrors ? { ok: false, ...summary } : { ok: true, pipeline, ...summary };
}

/** Like `preparePipeline`, but throws an `InvalidPipelineError` if there are errors. */
export function validateOrThrow(source: PipelineSource | string, options?: PrepareOptions): Pipeline {
  const prepared = preparePipeline(source, options);
  if (!prepared.ok) throw new InvalidPipelineError(prepared.diagnostics);
  return prepared.pipeline;
}

function applyTransform(before: Graph, transform: Transform): Graph {
  const graph = transform.apply(before);
  return {
    ...withOurSpellings("graph", graph),
    nodes: graph.nodes.map((node) => withOurSpellings("node", node)),
    edges: graph.edges.map((edge) => withOurSpellings("edge", edge)),
  };
}

/** Checks each child once, with the parent's variables and those that every node that runs it gives. */
function* checkChildren(
  pipeline: Pipeline,
  source: PipelineSource,
  options: PrepareOptions,
): Generator<void, Diagnostic[]> {
  const given = new Map<PipelineSource, [string, string][]>();
  for (const { manager } of pipeline.nodes.values()) {
    const child =
      manager.childFile === undefined || manager.generated ? undefined : own(source.children, manager.childFile);
    if (!child) continue;
    const entries = given.get(child) ?? Object.entries(manager.childVariables);
    given.set(
      child,
      entries.filter(([name]) => Object.hasOwn(manager.childVariables, name)),
    );
  }
  const children: PreparedPipeline[] = [];
  for (const [child, entries] of given) {
    const variables = { ...pipeline.variables, ...Object.fromEntries(entries) };
    children.push(yield* preparing(child, { ...options, goal: undefined, defaultGoal: pipeline.goal, variables }));
  }
  const diagnostics = children.flatMap((child) => child.diagnostics);
  // Two children may have a child in common.
  return [...new Map(diagnostics.map((diagnostic) => [JSON.stringify(diagnostic), diagnostic])).values()];
}
