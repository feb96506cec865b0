export type { Condition, Operator } from "./conditions/condition.js";
export { parseDot } from "./dot/parse-source.js";
export { DrawingError, drawPipeline } from "./drawing/draw-pipeline.js";
export type { DrawnRun } from "./drawing/run-marks.js";
export { type DrawOptions, toGraphviz } from "./drawing/to-graphviz.js";
export { parseDuration } from "./graph/duration.js";
export type { Graph, GraphEdge, GraphElement, GraphNode, Subgraph, Transform } from "./graph/graph.js";
export type * from "./graph/pipeline.js";
export {
  type PreparedPipeline,
  type PrepareOptions,
  preparePipeline,
  validateOrThrow,
} from "./graph/prepare-pipeline.js";
export { readPipelineSource, sourceFromText, UnreadablePipelineError } from "./graph/read-source.js";
export { type Diagnostic, formatDiagnostic, InvalidPipelineError, type Severity } from "./lint/diagnostic.js";
export type { Finding, LintContext, LintRule, Purpose } from "./lint/lint-rule.js";
