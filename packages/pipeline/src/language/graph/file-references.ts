import { own } from "../text/own.js";
import { parseBoolean } from "./attribute-types.js";
import type { Graph, GraphElement } from "./graph.js";

/** The attributes whose value may be `@path`. */
export const fileAttributes = {
  graph: ["goal", "model_stylesheet"],
  node: ["prompt", "verify_criteria", "verify_schema"],
} as const;

/** The path in a value such as `@prompts/plan.md`. */
export function referencedFile(value: string | undefined): string | undefined {
  const text = value?.trim() ?? "";
  return /^@[^\n]{1,1000}$/.test(text) ? text.slice(1) : undefined;
}

/** The child pipeline that is read with the graph for a node: its own, else the graph's, unless a stage will write it. */
function childFileOf({ attributes }: GraphElement, graph: Graph): string | undefined {
  if (parseBoolean(attributes["stack.child_generated"]?.trim() ?? "")) return undefined;
  return attributes["stack.child_dotfile"]?.trim() || graph.attributes["stack.child_dotfile"]?.trim() || undefined;
}

/** The files that a graph's `scripts` names. */
export function scriptsOf(graph: Graph): string[] {
  return (graph.attributes.scripts ?? "").split(/[,\n]/).flatMap((name) => name.trim() || []);
}

/** A script is written out under its own name, which must not lead out of the folder. */
export function isScriptName(name: string): boolean {
  return !/^[/~]|\\|(^|\/)\.\.(\/|$)/.test(name);
}

/** Every `@file`, script and child pipeline that a graph names. */
export function referencesOf(graph: Graph): { files: Set<string>; children: Set<string> } {
  const files = [
    ...fileAttributes.graph.map((name) => graph.attributes[name]),
    ...graph.nodes.flatMap((node) => fileAttributes.node.map((name) => node.attributes[name])),
  ];
  return {
    files: new Set([
      ...files.flatMap((value) => referencedFile(value) ?? []),
      ...scriptsOf(graph).filter(isScriptName),
    ]),
    children: new Set(graph.nodes.flatMap((node) => childFileOf(node, graph) ?? [])),
  };
}

/** Replaces each `@file` that could be read with its text. */
export function inlineFiles(graph: Graph, files: Readonly<Record<string, string>>): Graph {
  function inline<T extends GraphElement>(element: T, names: readonly string[]): T {
    let result = element;
    for (const name of names) {
      const file = referencedFile(element.attributes[name]);
      const text = file === undefined ? undefined : own(files, file);
      // An empty value is unset, and a check must not be switched off by a file that was left empty.
      const emptyCheck = name.startsWith("verify_") && text?.trim() === "";
      if (text !== undefined && !emptyCheck)
        result = { ...result, attributes: { ...result.attributes, [name]: text.trimEnd() } };
    }
    return result;
  }
  return {
    ...inline(graph, fileAttributes.graph),
    nodes: graph.nodes.map((node) => inline(node, fileAttributes.node)),
  };
}
