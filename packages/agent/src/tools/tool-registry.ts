import type { ToolDefinition } from "@attractor/llm";
import type { AgentTool, PreparedCall } from "./agent-tool.js";

/** Tools by name. A later tool replaces an earlier one of the same name, and keeps its place in the list. */
export class ToolRegistry {
  readonly #tools = new Map<string, AgentTool>();

  constructor(tools: Iterable<AgentTool> = []) {
    for (const tool of tools) this.register(tool);
  }

  register(tool: AgentTool): void {
    this.#tools.set(tool.name, tool);
  }

  unregister(name: string): void {
    this.#tools.delete(name);
  }

  get(name: string): AgentTool | undefined {
    return this.#tools.get(name);
  }

  names(): string[] {
    return [...this.#tools.keys()];
  }

  definitions(): ToolDefinition[] {
    return [...this].map(({ name, description, parameters }) => ({ name, description, parameters }));
  }

  /** Looks a call's tool up and checks its arguments. */
  prepare(name: string, args: unknown): PreparedCall {
    const tool = this.get(name);
    if (!tool) return { ok: false, error: `Unknown tool: ${name}. The tools are: ${this.names().join(", ")}.` };
    return tool.prepare(args);
  }

  [Symbol.iterator](): Iterator<AgentTool> {
    return this.#tools.values();
  }
}
