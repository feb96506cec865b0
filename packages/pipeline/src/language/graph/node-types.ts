import { dialects, translate } from "./dialects.js";
import { type Graph, type GraphNode, own } from "./graph.js";

/** The handler type that each of the specification's shapes stands for. */
export const shapeTypes: Readonly<Record<string, string>> = {
  Mdiamond: "start",
  Msquare: "exit",
  box: "codergen",
  hexagon: "wait.human",
  diamond: "conditional",
  component: "parallel",
  tripleoctagon: "parallel.fan_in",
  parallelogram: "tool",
  house: "stack.manager_loop",
};

export const builtInTypes: readonly string[] = [...Object.values(shapeTypes), "verify"];

/** A node's handler type. A variant fixes some of its settings: `prompt` has no tools, and `wait` only sleeps. */
export interface NodeType {
  readonly type: string;
  readonly variant?: "prompt" | "wait";
}

const VARIANTS: Readonly<Record<string, NodeType>> = {
  prompt: { type: "codergen", variant: "prompt" },
  wait: { type: "tool", variant: "wait" },
};

const TYPE_BY_SHAPE = new Map(
  Object.entries({ ...shapeTypes, ...dialects.shapes }).map(([shape, type]) => [shape.toLowerCase(), type]),
);

/** The shapes that choose a type, in lower case. */
export const meaningfulShapes: ReadonlySet<string> = new Set(TYPE_BY_SHAPE.keys());

/** Graphviz's other shapes, in lower case. They make an LLM stage. */
export const drawableShapes: ReadonlySet<string> = new Set(
  `box3d circle cylinder doublecircle doubleoctagon egg ellipse folder invhouse invtriangle larrow mcircle mrecord none note
  octagon oval pentagon plain plaintext point polygon rarrow record rect rectangle septagon square star triangle
  underline cds signature`.split(/\s+/),
);

const TERMINAL_IDS = { start: /^start$/i, exit: /^(exit|end)$/i };

/** Each node's type by its id. A name in `customTypes` is taken as it is, even if a dialect has the same word. */
export function resolveNodeTypes(graph: Graph, customTypes: readonly string[]): Map<string, NodeType> {
  const types = new Map(graph.nodes.map((node) => [node.id, typeOf(node, customTypes)]));
  for (const terminal of ["start", "exit"] as const) {
    if ([...types.values()].some(({ type }) => type === terminal)) continue;
    const unclaimed = graph.nodes.filter(({ id }) => types.get(id)?.type === "codergen");
    const named = unclaimed.filter(({ id }) => TERMINAL_IDS[terminal].test(id));
    const marked = named.length > 0 ? named : unclaimed.filter((node) => isMarkedAs(node, terminal));
    for (const { id } of marked) types.set(id, { type: terminal });
  }
  return types;
}

function typeOf({ attributes }: GraphNode, customTypes: readonly string[]): NodeType {
  const written = attributes.type?.trim();
  if (written && customTypes.includes(written)) return { type: written };
  const type = written ? knownType(written) : TYPE_BY_SHAPE.get(attributes.shape?.trim().toLowerCase() ?? "");
  const hasPrompt = Boolean(attributes.prompt?.trim());
  if (type === "conditional" && hasPrompt) return { type: "codergen" };
  if (type) return own(VARIANTS, type) ?? { type };
  return { type: attributes.tool_command && !hasPrompt && !attributes.shape ? "tool" : "codergen" };
}

function knownType(written: string): string {
  const ours = translate(dialects.types, written);
  return builtInTypes.includes(ours) || own(VARIANTS, ours) ? ours : written;
}

function isMarkedAs({ attributes: { node_type = "", shape = "", prompt } }: GraphNode, terminal: string): boolean {
  return node_type.toLowerCase() === terminal || (!prompt && translate(dialects.terminalShapes, shape) === terminal);
}
