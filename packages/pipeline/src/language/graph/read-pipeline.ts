import type { RuleFinding } from "../lint/lint-rule.js";
import { AttributeReader, type Reading } from "./attribute-reader.js";
import { environmentName } from "./command-variables.js";
import { expandVariables } from "./expand-variables.js";
import { isScriptName, scriptsOf } from "./file-references.js";
import { findJoins } from "./find-joins.js";
import type { Graph, GraphEdge } from "./graph.js";
import { resultsAreWeighed } from "./join-policy.js";
import { resolveNodeTypes } from "./node-types.js";
import type { Bounds, Pipeline, PipelineEdge, PipelineNode } from "./pipeline.js";
import { readNode, readNodeDefaults, readRetryTargets } from "./read-node.js";
import { declaredVariables, lookUpVariable } from "./variables.js";

/** What the person who starts a run gives it. */
export interface Inputs {
  /** Replaces the graph's goal. It is text, and no variable in it is expanded. */
  readonly goal?: string;
  /** For a graph that has none, such as a child pipeline that shares its parent's. */
  readonly defaultGoal?: string;
  readonly variables?: Readonly<Record<string, string>>;
  /** The types that have a custom handler. */
  readonly handlerTypes?: readonly string[];
}

/** Reads every attribute, once, into typed fields. A value that cannot be read is left unset and reported. */
export function readPipeline(graph: Graph, inputs: Inputs): { pipeline: Pipeline; findings: RuleFinding[] } {
  const variables = resolveVariables(graph, inputs.variables ?? {});
  const reading: Reading = { variables, findings: [], conditions: new Map(), commands: new Map() };
  const read = new AttributeReader(graph, {}, reading);

  const edges = graph.edges.map((edge, index) => readEdge(edge, index, new AttributeReader(edge, { edge }, reading)));
  const outgoing = new Map(graph.nodes.map(({ id }): [string, PipelineEdge[]] => [id, []]));
  for (const edge of edges) outgoing.get(edge.from)?.push(edge);

  const defaults = readNodeDefaults(graph, read);
  const types = resolveNodeTypes(graph, inputs.handlerTypes ?? []);
  const nodes = new Map<string, PipelineNode>();
  for (const node of graph.nodes) {
    const reader = new AttributeReader(node, { node }, reading);
    const type = types.get(node.id) ?? { type: "codergen" };
    nodes.set(node.id, readNode(node, type, outgoing.get(node.id) ?? [], reader, defaults));
  }
  const start = graph.nodes.find(({ id }) => types.get(id)?.type === "start")?.id ?? "";
  for (const [fan, join] of findJoins(nodes, start)) nodes.set(fan.id, { ...fan, parallel: { ...fan.parallel, join } });
  for (const fan of nodes.values()) {
    if (fan.type !== "parallel" || fan.attributes.join_policy?.trim() || resultsAreWeighed(fan, nodes)) continue;
    nodes.set(fan.id, { ...fan, parallel: { ...fan.parallel, joinPolicy: "all_success" } });
  }

  const writtenGoal = expandVariables(graph.attributes.goal ?? "", (name) => lookUpVariable(variables, name));
  const pipeline: Pipeline = {
    name: graph.name,
    goal: inputs.goal ?? variables.get("goal") ?? (writtenGoal || inputs.defaultGoal) ?? "",
    variables: Object.fromEntries(variables),
    start,
    nodes,
    edges,
    retryTargets: readRetryTargets(read, defaults.ids),
    bounds: readBounds(read),
    memory: read.boolean("memory") ?? false,
    scripts: scriptsOf(graph).filter(isScriptName),
    attributes: graph.attributes,
  };
  return { pipeline, findings: reading.findings };
}

function resolveVariables(graph: Graph, given: Readonly<Record<string, string>>): Map<string, string> {
  const variables = new Map<string, string>();
  for (const { name, defaultValue } of declaredVariables(graph)) {
    if (defaultValue !== undefined) variables.set(name, defaultValue);
  }
  for (const [name, value] of Object.entries(given)) variables.set(name, value);
  for (const [name, value] of [...variables]) {
    if (!variables.has(environmentName(name))) variables.set(environmentName(name), value);
  }
  return variables;
}

function readEdge({ from, to, position }: GraphEdge, index: number, read: AttributeReader): PipelineEdge {
  return {
    index,
    from,
    to,
    label: read.verbatim("label")?.trim() ?? "",
    condition: read.condition("condition"),
    conditionText: read.verbatim("condition")?.trim() ?? "",
    weight: read.number("weight") ?? 0,
    fidelity: read.fidelity("fidelity"),
    threadId: read.text("thread_id"),
    loopRestart: read.boolean("loop_restart") ?? false,
    freeform: read.boolean("freeform") ?? false,
    position: position ?? { line: 1, column: 1 },
  };
}

/** A count or a duration of zero, which other runners take for "no limit", leaves the default in place. */
function readBounds(read: AttributeReader): Bounds {
  const bounds: Bounds = {
    maxVisits: read.count("max_visits", 0) || undefined,
    maxCostUsd: read.dollars("max_cost"),
    maxTokensTotal: read.count("max_tokens_total", 0) || undefined,
    maxDurationMs: read.duration("max_duration") || undefined,
  };
  // Without its unset fields, the result can be spread over defaults.
  return Object.fromEntries(Object.entries(bounds).filter(([, value]) => value !== undefined));
}
