import { parseDot } from "../dot/parse-source.js";
import type { Graph, GraphNode, Subgraph } from "../graph/graph.js";
import { drawableShapes, meaningfulShapes, shapeTypes } from "../graph/node-types.js";
import type { Pipeline, PipelineNode, PipelineSource } from "../graph/pipeline.js";
import { readPipeline } from "../graph/read-pipeline.js";
import { attributeList, authorStyle, type DrawingAttributes, quote, wrap } from "./graphviz-text.js";
import { type RunMarks, STATE_STYLES } from "./run-marks.js";

/** How to draw a pipeline. */
export interface DrawOptions {
  /** Colours the nodes and edges by what this run did. */
  readonly run?: RunMarks;
}

const FONT = { fontname: "Helvetica" };
const NODE = { ...FONT, fontsize: "12", style: "filled", fillcolor: "#f8fafc", color: "#475569" };
const EDGE = { ...FONT, fontsize: "10", color: "#475569", fontcolor: "#334155" };
const UNVISITED = { color: "#cbd5e1", fontcolor: "#64748b" };
const TAKEN = { color: "#0f172a", penwidth: "2" };

/**
 * A pipeline as DOT that any Graphviz accepts: ours allows more, such as `timeout=15m` and dotted names. It holds only
 * what is drawn. The pipeline need not be valid, but a syntax error throws an `InvalidPipelineError`.
 */
export function toGraphviz(source: PipelineSource | string, options: DrawOptions = {}): string {
  return graphToGraphviz(parseDot(source), options);
}

export function graphToGraphviz(graph: Graph, { run }: DrawOptions): string {
  const { pipeline } = readPipeline(graph, {});
  const marks = new Map(run?.nodes.map((mark) => [mark.id, mark]));
  const nodes = graph.nodes.flatMap((node) => {
    const stage = pipeline.nodes.get(node.id);
    if (!stage) return [];
    const plain = nodeAttributes(node, stage);
    return `${quote(node.id)} ${attributeList(run ? marked(plain, marks.get(node.id)) : plain)}`;
  });
  const statements = [
    `graph ${attributeList({ ...FONT, pad: "0.2", labelloc: "t", ...groupAttributes(graph) })}`,
    `node ${attributeList(NODE)}`,
    `edge ${attributeList(EDGE)}`,
    ...nodes,
    ...(graph.subgraphs ?? []).map(subgraphStatement),
    ...edgeStatements(graph, pipeline, run),
  ];
  return `digraph ${quote(graph.name || "pipeline")} {\n${statements.map((line) => `  ${line}\n`).join("")}}\n`;
}

function groupAttributes({ attributes }: Graph | Subgraph): DrawingAttributes {
  return { ...authorStyle(attributes), label: attributes.label };
}

function subgraphStatement(subgraph: Subgraph): string {
  const { name, nodes, subgraphs } = subgraph;
  // A subgraph inherits the label of the graph around it, unless it has one of its own.
  const style = attributeList({ ...groupAttributes(subgraph), label: subgraph.attributes.label || " " });
  const members = [...nodes.map(quote), ...subgraphs.map(subgraphStatement)];
  return `subgraph ${name && quote(name)} { graph ${style}; ${members.join("; ")} }`;
}

function nodeAttributes(node: GraphNode, stage: PipelineNode): DrawingAttributes {
  return {
    tooltip: stage.prompt || stage.command,
    peripheries: stage.goalGate ? "2" : undefined,
    ...authorStyle(node.attributes),
    label: wrap(stage.label),
    shape: shapeOf(node, stage),
  };
}

/** The author's shape where it tells the truth and Graphviz has it, else that of the node's type. */
function shapeOf({ attributes }: GraphNode, { type }: PipelineNode): string {
  const written = attributes.shape?.trim().toLowerCase() ?? "";
  const ofType = Object.keys(shapeTypes).find((shape) => shapeTypes[shape] === type);
  // A record's label is a language of its own.
  const isDrawable = (drawableShapes.has(written) || meaningfulShapes.has(written)) && !/^m|record/.test(written);
  return isDrawable && (written !== "box" || !ofType) ? written : (ofType ?? "box");
}

function marked(attributes: DrawingAttributes, mark: RunMarks["nodes"][number] | undefined): DrawingAttributes {
  if (!mark) return { ...attributes, ...UNVISITED, fillcolor: "white", class: "unvisited" };
  const { word, ...colours } = STATE_STYLES[mark.state];
  const label = `${attributes.label}\n${word}${(mark.visits ?? 1) > 1 ? ` ×${mark.visits}` : ""}`;
  return { ...attributes, ...colours, label, style: "filled", fontcolor: "black", penwidth: "2", class: mark.state };
}

function edgeStatements(graph: Graph, pipeline: Pipeline, run: RunMarks | undefined): string[] {
  const arrow = (from: string, to: string): string => `${quote(from)} -> ${quote(to)}`;
  const taken = new Set(run?.edges.map(({ from, to }) => arrow(from, to)));

  function statement(from: string, to: string, attributes: DrawingAttributes): string {
    const mark = taken.has(arrow(from, to)) ? { ...TAKEN, class: "taken" } : UNVISITED;
    return `${arrow(from, to)} ${attributeList({ ...attributes, ...(run && mark) })}`;
  }

  const edges = pipeline.edges.map(({ from, to, label, conditionText, index }) => {
    const style = authorStyle(graph.edges[index]?.attributes ?? {});
    return statement(from, to, { tooltip: conditionText, ...style, label: wrap(label || conditionText) });
  });
  const retries = [...pipeline.nodes.values()].flatMap(({ id, edges: own, retryTargets: [target] }) => {
    if (target === undefined || own.some(({ to }) => to === target)) return [];
    return statement(id, target, { label: "retry", style: "dashed" });
  });
  return [...edges, ...retries];
}
