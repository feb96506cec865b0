import type { LintFinding } from "../graph/finding.js";
import type { Graph, GraphNode } from "../graph/graph.js";
import type { Pipeline, PipelineNode, PipelineSource } from "../graph/pipeline.js";

/** Why a pipeline is being prepared. */
export type Purpose = "validate" | "simulate" | "run";

/** What a rule may consult beside the graph. */
export interface LintContext {
  /** The graph with its attributes read. It may have any fault that a rule reports, such as no start. */
  readonly pipeline: Pipeline;
  /** Each node, as it was written and as it was read. */
  readonly stages: readonly { readonly node: GraphNode; readonly stage: PipelineNode }[];
  readonly source: PipelineSource;
  /** The types that have a custom handler. */
  readonly handlerTypes: readonly string[];
  /** Whether the run was given a goal in place of the graph's. */
  readonly goalGiven: boolean;
  readonly purpose: Purpose;
}

/** A check of a pipeline. Its name is the `rule` of its diagnostics. */
export interface LintRule {
  readonly name: string;
  apply(graph: Graph, context: LintContext): Iterable<LintFinding>;
}
