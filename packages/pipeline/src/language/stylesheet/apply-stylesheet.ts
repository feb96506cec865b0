import type { Graph, GraphNode } from "../graph/graph.js";
import { parseStylesheet } from "./parse-stylesheet.js";
import { type Selector, type StyleRule, styleProperties } from "./stylesheet.js";

const SPECIFICITY = { all: 0, shape: 1, class: 2, id: 3 } as const;

interface Setting {
  readonly property: string;
  readonly value: string;
  /** Of two settings of one property, the higher rank wins: the more specific, and then the later. */
  readonly rank: number;
}

/** Gives each node the model settings that `model_stylesheet` selects for it, unless it has its own. */
export function applyStylesheet(graph: Graph): Graph {
  const parsed = parseStylesheet(graph.attributes.model_stylesheet ?? "");
  // A lint rule reports a stylesheet that cannot be read.
  if (!parsed.ok || parsed.value.length === 0) return graph;
  const settings = indexBySelector(parsed.value);
  const nodes = graph.nodes.map((node) => {
    const matching = selectorsOf(node).flatMap((selector) => [
      ...(settings.get(selectorKey(selector))?.values() ?? []),
    ]);
    const attributes = { ...node.attributes };
    for (const { property, value } of matching.sort((a, b) => b.rank - a.rank)) attributes[property] ||= value;
    return { ...node, attributes };
  });
  return { ...graph, nodes };
}

/** Every selector that matches a node. */
export function selectorsOf({ id, attributes, subgraphClasses = [] }: GraphNode): Selector[] {
  const classes = [...subgraphClasses, ...(attributes.class?.toLowerCase().match(/[^\s,]+/g) ?? [])];
  return [
    { type: "all", name: "" },
    { type: "shape", name: attributes.shape?.trim().toLowerCase() || "box" },
    ...classes.map((name): Selector => ({ type: "class", name })),
    { type: "id", name: id },
  ];
}

/** A selector as it is written. */
export function selectorKey({ type, name }: Selector): string {
  return { all: "*", shape: "", class: ".", id: "#" }[type] + name;
}

function indexBySelector(rules: readonly StyleRule[]): Map<string, Map<string, Setting>> {
  const index = new Map<string, Map<string, Setting>>();
  for (const [order, { selectors, declarations }] of rules.entries()) {
    const known = declarations.filter(({ property }) => styleProperties.includes(property));
    const values = new Map(known.map(({ property, value }) => [property, value]));
    for (const selector of selectors) {
      const settings = index.get(selectorKey(selector)) ?? new Map<string, Setting>();
      const rank = SPECIFICITY[selector.type] * rules.length + order;
      for (const [property, value] of values) settings.set(property, { property, value, rank });
      index.set(selectorKey(selector), settings);
    }
  }
  return index;
}
