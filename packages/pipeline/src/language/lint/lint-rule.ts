import type { Graph, GraphEdge, GraphNode, Subgraph } from "../graph/graph.js";
import type { Pipeline, PipelineNode, PipelineSource } from "../graph/pipeline.js";
import type { Severity } from "./diagnostic.js";

/** What a rule reports. Its place is that of the attribute, else of the edge, node or subgraph, else of the graph. */
export interface LintFinding {
  /** `unrunnable` is for what cannot be honoured: an error in a real run, and otherwise a warning. */
  readonly severity: Severity | "unrunnable";
  readonly message: string;
  readonly fix?: string;
  readonly node?: GraphNode;
  readonly edge?: GraphEdge;
  readonly subgraph?: Subgraph;
  readonly attribute?: string;
  /** Text in the attribute's value to point at. */
  readonly at?: string;
}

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

/** A finding with the name of its rule. */
export interface RuleFinding extends LintFinding {
  readonly rule: string;
}
