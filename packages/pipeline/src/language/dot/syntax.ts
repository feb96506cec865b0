// What dot.peggy produces. An offset counts from the start of the text.

export interface DotFile {
  readonly name: string;
  readonly statements: readonly Statement[];
  readonly offset: number;
}

export interface Assignment {
  readonly name: string;
  readonly value: string;
  readonly offset: number;
}

export interface NodeReference {
  readonly id: string;
  readonly offset: number;
}

export interface SubgraphSyntax {
  readonly type: "subgraph";
  readonly name: string;
  readonly statements: readonly Statement[];
}

export type Endpoint = SubgraphSyntax | { readonly type: "nodes"; readonly nodes: readonly NodeReference[] };

/** `a -> b -> c [...]`. With one endpoint, it declares nodes or a subgraph. */
export interface Chain {
  readonly type: "chain";
  readonly endpoints: readonly Endpoint[];
  readonly attributes: readonly Assignment[];
}

export interface Defaults {
  readonly type: "defaults";
  readonly target: "graph" | "node" | "edge";
  readonly attributes: readonly Assignment[];
}

export type Statement = Chain | Defaults;
