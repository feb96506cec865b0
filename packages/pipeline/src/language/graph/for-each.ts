// What the graph alone says of the nodes that run a branch for each item of a list.
import { forwardEdges } from "./forward-edges.js";
import type { Pipeline, PipelineNode } from "./pipeline.js";

/** The key under which a join lists the items that failed. */
export const FAILED_KEY = "parallel.failed";

type Nodes = ReadonlyMap<string, PipelineNode>;

/** The ids of the nodes that an item of this fan can come to before its join. */
export function itemNodes(nodes: Nodes, fan: PipelineNode): Set<string> {
  const inside = new Set<string>();
  const add = (id: string): void => {
    if (id !== fan.id && id !== fan.parallel.join && nodes.get(id)?.type !== "exit") inside.add(id);
  };
  for (const { to } of forwardEdges(fan)) add(to);
  for (const id of inside) {
    const { edges = [], retryTargets = [] } = nodes.get(id) ?? {};
    for (const next of [...edges.map(({ to }) => to), ...retryTargets]) add(next);
  }
  return inside;
}

const listKeys = new WeakMap<Nodes, ReadonlySet<string>>();

/** Whether a `for_each` takes its items from this context key, whose value must therefore be kept whole. */
export function isListKey({ nodes }: Pick<Pipeline, "nodes">, key: string | undefined): boolean {
  const keys =
    listKeys.get(nodes) ?? new Set([...nodes.values()].flatMap(({ parallel }) => prefixesOf(parallel.forEach)));
  listKeys.set(nodes, keys);
  return key !== undefined && keys.has(key);
}

/** `a.b.c`, `a.b` and `a`: the keys that may hold what the first names. */
export function prefixesOf(key: string | undefined): string[] {
  const parts = key?.split(".") ?? [];
  return parts.map((_, dropped) => parts.slice(0, parts.length - dropped).join("."));
}

/** Whether the first thing after a fan's join is another fan, which takes the items that failed. */
export function failuresAreTaken({ parallel }: PipelineNode, nodes: Nodes): boolean {
  const join = nodes.get(parallel.join ?? "");
  const next = join?.type === "parallel.fan_in" ? forwardEdges(join).map(({ to }) => nodes.get(to)) : [join];
  return next.length > 0 && next.every((node) => node?.parallel.forEach === FAILED_KEY);
}

/** Whether a fan lands through a queue unless it says otherwise. Models that wrote in one folder would undo each other's work. */
export function needsQueue(fan: PipelineNode, nodes: Nodes): boolean {
  const { forEach, landCommand } = fan.parallel;
  if (landCommand !== undefined) return true;
  const mayLetModelWrite = ({ type, llm }: PipelineNode): boolean =>
    type === "stack.manager_loop" || (type === "codergen" && llm.tools && !llm.readOnly);
  return (
    forEach !== undefined && [...itemNodes(nodes, fan)].flatMap((id) => nodes.get(id) ?? []).some(mayLetModelWrite)
  );
}

/** Whether a context key is this fan's item, or a field of it. */
export function bindsKey({ parallel }: PipelineNode, key: string): boolean {
  return parallel.forEach !== undefined && (key === parallel.as || key.startsWith(`${parallel.as}.`));
}

const fansByNode = new WeakMap<Nodes, ReadonlyMap<string, readonly PipelineNode[]>>();

/** The nodes with `for_each` whose items can come to this node. */
export function fansAround({ nodes }: Pick<Pipeline, "nodes">, id: string): readonly PipelineNode[] {
  const known = fansByNode.get(nodes);
  if (known) return known.get(id) ?? [];
  const found = new Map<string, PipelineNode[]>();
  for (const fan of nodes.values()) {
    if (fan.parallel.forEach === undefined) continue;
    for (const inside of itemNodes(nodes, fan)) found.set(inside, [...(found.get(inside) ?? []), fan]);
  }
  fansByNode.set(nodes, found);
  return found.get(id) ?? [];
}
