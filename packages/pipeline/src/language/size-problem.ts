import { parseSource } from "./dot/parse-source.js";
import { attributesOf, onGraph } from "./graph/attributes.js";
import { findVariableReferences } from "./graph/expand-variables.js";
import { inlineFiles } from "./graph/file-references.js";
import type { PipelineSource } from "./graph/pipeline.js";
import type { Inputs } from "./graph/read-pipeline.js";
import { declaredVariables, lookUpVariable } from "./graph/variables.js";
import { applyStylesheet } from "./stylesheet/apply-stylesheet.js";
import { pastLimit } from "./text/limits.js";

const UNITS = {
  words: "words and signs",
  nodes: "nodes",
  edges: "edges",
  attributes: "attributes",
  characters: "characters",
} as const;

/**
 * What the time to prepare a pipeline goes by, with its children at any depth. `words` are those of its DOT. The rest
 * are counted once edges, defaults, `@file`s, the stylesheet and variables are expanded, as each multiplies.
 */
export type PipelineSize = Readonly<Record<keyof typeof UNITS, number>>;

const inheritedByNodes = new Set([...attributesOf.node.values()].flatMap((row) => onGraph(row)?.name ?? []));

type Amount = readonly [keyof PipelineSize, number];

/** Says which limit a pipeline is past, if any. It stops there, so its own time is bounded by the limits too. */
export function sizeProblem(
  source: PipelineSource,
  limits: PipelineSize,
  variables: Inputs["variables"] = {},
): string | undefined {
  const left = { ...limits };
  for (const [measure, amount] of amountsIn(source, limits, new Map(Object.entries(variables)))) {
    left[measure] -= amount;
    if (left[measure] < 0) return pastLimit(limits[measure], UNITS[measure]);
  }
  return undefined;
}

/** The words and signs in DOT, counted no further than one past `most`. */
export function countWords(dot: string, most: number): number {
  const word = /\w+|\S/g;
  let count = 0;
  while (count <= most && word.test(dot)) count++;
  return count;
}

function* amountsIn(
  source: PipelineSource,
  limits: PipelineSize,
  given: ReadonlyMap<string, string>,
): Generator<Amount> {
  yield ["words", countWords(source.text, limits.words)];
  const parsed = parseSource(source, limits);
  if (!parsed.ok) {
    // Any other error is for validation to report.
    for (const measure of ["nodes", "edges"] as const) {
      if (parsed.diagnostic.message === pastLimit(limits[measure], measure)) yield [measure, Infinity];
    }
    return;
  }
  yield ["nodes", parsed.graph.nodes.length];
  yield ["edges", parsed.graph.edges.length];
  const inlined = inlineFiles(parsed.graph, source.files);
  const stylesheet = inlined.attributes.model_stylesheet ?? "";
  if (stylesheet !== parsed.graph.attributes.model_stylesheet) yield ["words", countWords(stylesheet, limits.words)];
  const graph = applyStylesheet(inlined);
  const defaults = declaredVariables(graph).map(({ name, defaultValue = "" }) => [name, defaultValue] as const);
  const variables = new Map([...defaults, ...given]);
  for (const element of [graph, ...graph.nodes, ...graph.edges]) {
    for (const [name, value] of Object.entries(element.attributes)) {
      const copies = element === graph && inheritedByNodes.has(name) ? graph.nodes.length : 1;
      yield ["attributes", 1];
      yield ["characters", copies * value.length];
      // A prompt is expanded only when its stage comes.
      if (name !== "prompt") yield ["characters", copies * lengthOfVariablesIn(value, variables)];
    }
  }
  for (const child of Object.values(source.children)) yield* amountsIn(child, limits, variables);
}

function lengthOfVariablesIn(text: string, variables: ReadonlyMap<string, string>): number {
  let length = 0;
  for (const { candidates } of findVariableReferences(text)) {
    for (const { name } of candidates) length += lookUpVariable(variables, name)?.length ?? 0;
  }
  return length;
}
