import type { Position } from "../text/source-lines.js";

/** What a graph, a node and an edge have in common. What a transform adds needs no positions. */
export interface GraphElement {
  /** Every attribute as text. One written in another runner's spelling is here under ours as well. */
  readonly attributes: Readonly<Record<string, string>>;
  readonly position?: Position;
  readonly attributePositions?: Readonly<Record<string, Position>>;
}

/** A node as it was written, with the `node [...]` defaults applied. */
export interface GraphNode extends GraphElement {
  readonly id: string;
  /** True if it is only ever named in edges. */
  readonly implicit?: boolean;
  /** The classes that the labels of its subgraphs give it, outermost first. */
  readonly subgraphClasses?: readonly string[];
}

/** An edge as it was written, with the `edge [...]` defaults applied. */
export interface GraphEdge extends GraphElement {
  readonly from: string;
  readonly to: string;
}

/** A group of nodes. It is kept for drawing, and does not affect a run. */
export interface Subgraph extends GraphElement {
  readonly name: string;
  /** The ids that are named directly inside it. */
  readonly nodes: readonly string[];
  readonly subgraphs: readonly Subgraph[];
}

/** A pipeline before its attributes are read into typed fields: what transforms change and lint rules check. */
export interface Graph extends GraphElement {
  readonly name: string;
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly GraphEdge[];
  readonly subgraphs?: readonly Subgraph[];
}

/** Rewrites a graph after the stylesheet is applied and before it is checked. It returns a new one. */
export interface Transform {
  apply(graph: Graph): Graph;
}
