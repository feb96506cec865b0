import type { Pipeline } from "../language/graph/pipeline.js";

/** The values that stages pass to each other and that conditions test. */
export type Context = ReadonlyMap<string, unknown>;

const PREFIX = /^context\./;

export function initialContext(pipeline: Pipeline, restarts: number): Map<string, unknown> {
  return new Map<string, unknown>([
    ...Object.entries(pipeline.variables),
    ...Object.entries(pipeline.attributes).map(([key, value]): [string, string] => [`graph.${key}`, value]),
    ["graph.goal", pipeline.goal],
    ["internal.loop_restart_count", restarts],
  ]);
}

/** Tells conditions which node they leave, and which of its visits this is. */
export function setPosition(context: Map<string, unknown>, node: string, visit: number): void {
  context.set("current_node", node);
  context.set("internal.node_visit_count", visit);
}

/** `context.name` and `name` are one key. The engine's own keys are not a stage's to change. */
export function applyUpdates(context: Map<string, unknown>, updates: Readonly<Record<string, unknown>> = {}): void {
  for (const [name, value] of Object.entries(updates)) {
    const key = name.replace(PREFIX, "");
    if (!key.startsWith("internal.")) context.set(key, value);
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
