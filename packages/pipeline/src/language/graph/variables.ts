import { VARIABLE_PREFIX } from "./attribute-names.js";
import { attributesOf } from "./attributes.js";
import { findVariableReferences } from "./expand-variables.js";
import type { Graph } from "./graph.js";

/** An input of a pipeline. One without a default must be given. */
export interface VariableDeclaration {
  readonly name: string;
  readonly defaultValue?: string;
  /** The graph attribute that declares it. */
  readonly attribute: string;
}

/** The variables that a graph declares: in `vars="a, b=1"`, as `var.c="2"`, or as an attribute that is used as `$d`. */
export function declaredVariables(graph: Graph): VariableDeclaration[] {
  const declared = new Map<string, VariableDeclaration>();
  for (const entry of graph.attributes.vars?.split(/[,\n]/) ?? []) {
    const [written = "", ...rest] = entry.split("=");
    const names = written.match(/\S+/g) ?? [];
    for (const [index, name] of names.entries()) {
      const defaultValue = rest.length > 0 && index === names.length - 1 ? rest.join("=").trim() : undefined;
      declared.set(name, { name, defaultValue, attribute: "vars" });
    }
  }
  let used: ReadonlySet<string> | undefined;
  for (const [attribute, defaultValue] of Object.entries(graph.attributes)) {
    if (attribute.startsWith(VARIABLE_PREFIX)) {
      const name = attribute.slice(VARIABLE_PREFIX.length);
      declared.set(name, { name, defaultValue, attribute });
    } else if (!attributesOf.graph.has(attribute)) {
      used ??= usedNames(graph);
      const isVariable = used.has(attribute) || declared.has(attribute);
      if (isVariable) declared.set(attribute, { name: attribute, defaultValue, attribute });
    }
  }
  return [...declared.values()];
}

function usedNames(graph: Graph): Set<string> {
  const texts = new Set([graph, ...graph.nodes, ...graph.edges].flatMap(({ attributes }) => Object.values(attributes)));
  const names = new Set<string>();
  for (const text of texts) {
    for (const { candidates } of findVariableReferences(text)) {
      for (const { name } of candidates) names.add(bareName(name));
    }
  }
  return names;
}

/** Looks a name up among variables, which `$context.name` finds too. */
export function lookUpVariable(variables: ReadonlyMap<string, string>, name: string): string | undefined {
  return variables.get(name) ?? variables.get(bareName(name));
}

/** A name without the `context.` or `context.graph.` by which a variable may also be reached. */
export function bareName(name: string): string {
  return name.replace(/^context\.(graph\.)?/, "");
}
