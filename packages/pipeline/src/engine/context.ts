import type { Pipeline } from "../language/graph/pipeline.js";

/** The values that stages pass to each other and that conditions test. */
export type Context = ReadonlyMap<string, unknown>;

const PREFIX = /^context\./;

export const ITEM_NAMES_KEY = "internal.item_names";

export function initialContext(pipeline: Pipeline, restarts: number): Map<string, unknown> {
  return new Map<string, unknown>([
    ...Object.entries(pipeline.variables),
    ...Object.entries(pipeline.attributes).map(([key, value]): [string, string] => [`graph.${key}`, value]),
    ["graph.goal", pipeline.goal],
    ["internal.loop_restart_count", restarts],
  ]);
}

/** The context after a `loop_restart`. A branch keeps its items. */
export function restartedContext(pipeline: Pipeline, before: Context, restarts: number): Map<string, unknown> {
  const kept = [...before].filter(([key]) => key === ITEM_NAMES_KEY || isItemKey(before, key));
  return new Map([...initialContext(pipeline, restarts), ...kept]);
}

/** The keys under which a context holds the items of the branches that it is in, outermost first. */
export function itemNames(context: Context): readonly string[] {
  const names = context.get(ITEM_NAMES_KEY);
  return Array.isArray(names) ? names : [];
}

/** Whether a key names an item, or a field of one. */
export function isItemKey(context: Context, key: string): boolean {
  return itemNames(context).some((name) => key === name || key.startsWith(`${name}.`));
}

/** Tells conditions which node they leave, and which of its visits this is. */
export function setPosition(context: Map<string, unknown>, node: string, visit: number): void {
  context.set("current_node", node);
  context.set("internal.node_visit_count", visit);
}

/** `context.name` and `name` are one key. The engine's own keys, and items, are not a stage's to change. */
export function applyUpdates(context: Map<string, unknown>, updates: Readonly<Record<string, unknown>> = {}): void {
  for (const [name, value] of Object.entries(updates)) {
    const key = name.replace(PREFIX, "");
    if (!key.startsWith("internal.") && !isItemKey(context, key)) context.set(key, value);
  }
}

/** The value of a key, which may also reach into an object that a shorter key holds. */
export function contextValue(context: Context, key: string): unknown {
  if (context.has(key)) return context.get(key);
  const dot = key.lastIndexOf(".");
  if (dot < 0) return undefined;
  const holder = contextValue(context, key.slice(0, dot));
  if (typeof holder !== "object" || holder === null) return undefined;
  return Object.getOwnPropertyDescriptor(holder, key.slice(dot + 1))?.value;
}

/** A value as conditions and prompts see it. A missing one is empty. */
export function asText(value: unknown): string {
  if (value === undefined || value === null) return "";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}
