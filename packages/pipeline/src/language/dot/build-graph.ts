import type { Graph, GraphEdge, GraphNode, Subgraph } from "../graph/graph.js";
import { LIMITS, pastLimit } from "../text/limits.js";
import { ParseError } from "../text/run-parser.js";
import type { Position, SourceLines } from "../text/source-lines.js";
import { type AttributeSet, assignAll, readAssignments, toElement } from "./attribute-set.js";
import type { Chain, Defaults, DotFile, Endpoint, NodeReference, Statement, SubgraphSyntax } from "./syntax.js";

/** The graph, or a subgraph of it. */
interface Scope {
  readonly name: string;
  readonly graph: AttributeSet;
  node: AttributeSet;
  edge: AttributeSet;
  readonly members: Map<string, NodeReference>;
  readonly children: Scope[];
}

interface NodeDraft {
  readonly attributes: AttributeSet;
  classes?: Set<string>;
  position: Position;
  declared: boolean;
}

/** Where building a graph is given up. */
export type GraphLimits = Readonly<Record<"nodes" | "edges", number>>;

/** Carries out a file's statements: applies defaults, expands chains of edges and flattens subgraphs. */
export function buildGraph(file: DotFile, lines: SourceLines, limits: GraphLimits): Graph {
  return new GraphBuilder(lines, limits).build(file);
}

class GraphBuilder {
  readonly #root = newScope("");
  readonly #nodes = new Map<string, NodeDraft>();
  readonly #edges: GraphEdge[] = [];

  constructor(
    private readonly lines: SourceLines,
    private readonly limits: GraphLimits,
  ) {}

  build({ name, statements, offset }: DotFile): Graph {
    this.#addStatements(statements, this.#root);
    const subgraphs = this.#root.children.map((scope) => this.#finishSubgraph(scope, []));
    const nodes = Array.from(this.#nodes, ([id, { attributes: set, classes, position, declared }]): GraphNode => {
      const { attributes, attributePositions } = toElement(set);
      const subgraphClasses = classes && [...classes];
      return { id, attributes, attributePositions, position, implicit: !declared, subgraphClasses };
    });
    const position = this.lines.positionAt(offset);
    return { name, ...toElement(this.#root.graph), position, nodes, edges: this.#edges, subgraphs };
  }

  #addStatements(statements: readonly Statement[], scope: Scope): void {
    for (const statement of statements) {
      if (statement.type === "defaults") this.#addDefaults(statement, scope);
      else if (statement.endpoints.length > 1) this.#addEdges(statement, scope);
      else this.#declareNodes(statement, scope);
    }
  }

  #addDefaults({ target, attributes }: Defaults, scope: Scope): void {
    const added = readAssignments(attributes, target, this.lines);
    if (target === "graph") assignAll(scope.graph, added);
    else scope[target] = this.#checkSize(new Map([...scope[target], ...added]));
  }

  #declareNodes({ endpoints, attributes }: Chain, scope: Scope): void {
    const written = readAssignments(attributes, "node", this.lines);
    for (const endpoint of endpoints) {
      for (const reference of this.#resolve(endpoint, scope, true)) {
        const node = this.#nodes.get(reference.id) ?? this.#mention(reference, scope);
        if (endpoint.type === "nodes") this.#declare(node, reference, scope);
        assignAll(node.attributes, written);
        this.#checkSize(node.attributes);
      }
    }
  }

  /** Defaults apply where a node is declared, even if an edge named it first. A later subgraph only fills gaps. */
  #declare(node: NodeDraft, reference: NodeReference, scope: Scope): void {
    for (const [name, attribute] of scope.node) {
      const fillsGap = !node.attributes.has(name) && attribute !== this.#root.node.get(name);
      if (!node.declared || fillsGap) node.attributes.set(name, attribute);
    }
    if (!node.declared) node.position = this.lines.positionAt(reference.offset);
    node.declared = true;
  }

  #addEdges({ endpoints, attributes }: Chain, scope: Scope): void {
    const written = readAssignments(attributes, "edge", this.lines);
    const shared = toElement(this.#checkSize(new Map([...scope.edge, ...written])));
    const { edges: most } = this.limits;
    let sources: readonly NodeReference[] = [];
    for (const endpoint of endpoints) {
      const targets = this.#resolve(endpoint, scope, false);
      for (const source of sources) {
        if (this.#edges.length + targets.length > most) throw tooMany(most, "edges", source.offset);
        const position = this.lines.positionAt(source.offset);
        for (const target of targets) this.#edges.push({ from: source.id, to: target.id, position, ...shared });
      }
      sources = targets;
    }
  }

  /** The nodes that an endpoint stands for. In `{a b} -> c`, the braces name `a` and `b` without declaring them. */
  #resolve(endpoint: Endpoint, scope: Scope, declares: boolean): readonly NodeReference[] {
    if (endpoint.type === "subgraph") return this.#addSubgraph(endpoint, scope, declares);
    for (const reference of endpoint.nodes) this.#mention(reference, scope);
    return endpoint.nodes;
  }

  #addSubgraph({ name, statements }: SubgraphSyntax, parent: Scope, declares: boolean): NodeReference[] {
    const scope = { ...newScope(name), node: parent.node, edge: parent.edge };
    parent.children.push(scope);
    for (const statement of statements) {
      const [bare] = statement.type === "chain" && statement.endpoints.length === 1 ? statement.endpoints : [];
      if (bare && !declares && statement.attributes.length === 0) this.#resolve(bare, scope, false);
      else this.#addStatements([statement], scope);
    }
    return [...allMembers(scope, new Map()).values()];
  }

  #mention(reference: NodeReference, scope: Scope): NodeDraft {
    const { id, offset } = reference;
    if (scope !== this.#root && !scope.members.has(id)) scope.members.set(id, reference);
    let node = this.#nodes.get(id);
    if (!node) {
      if (this.#nodes.size === this.limits.nodes) throw tooMany(this.limits.nodes, "nodes", offset);
      node = { attributes: new Map(scope.node), position: this.lines.positionAt(offset), declared: false };
      this.#nodes.set(id, node);
    }
    return node;
  }

  /** Classes are given out last, because a subgraph's label may come after its nodes. */
  #finishSubgraph({ name, graph, members, children }: Scope, outerClasses: readonly string[]): Subgraph {
    const derived = classFromLabel(graph.get("label")?.value ?? "");
    const classes = derived ? [...outerClasses, derived] : outerClasses;
    for (const id of members.keys()) {
      const node = this.#nodes.get(id);
      if (!node || classes.length === 0) continue;
      node.classes ??= new Set();
      for (const className of classes) node.classes.add(className);
    }
    const subgraphs = children.map((child) => this.#finishSubgraph(child, classes));
    return { name, ...toElement(graph), nodes: [...members.keys()], subgraphs };
  }

  #checkSize(attributes: AttributeSet): AttributeSet {
    if (attributes.size <= LIMITS.attributes) return attributes;
    const { position } = [...attributes.values()][LIMITS.attributes] ?? { position: { line: 1, column: 1 } };
    const message = `A node or an edge has more than ${LIMITS.attributes} attributes, which is the limit.`;
    throw new ParseError(message, "Remove some of them.", this.lines.offsetAt(position), "limit");
  }
}

function newScope(name: string): Scope {
  return { name, graph: new Map(), node: new Map(), edge: new Map(), members: new Map(), children: [] };
}

function allMembers(scope: Scope, found: Map<string, NodeReference>): Map<string, NodeReference> {
  for (const [id, reference] of scope.members) found.set(id, reference);
  for (const child of scope.children) allMembers(child, found);
  return found;
}

function classFromLabel(label: string): string {
  return label
    .trim()
    .toLowerCase()
    .replace(/\s+/g, "-")
    .replace(/[^\p{L}\p{N}-]/gu, "");
}

function tooMany(limit: number, what: string, offset: number): ParseError {
  return new ParseError(pastLimit(limit, what), "Split it into child pipelines.", offset, "limit");
}
