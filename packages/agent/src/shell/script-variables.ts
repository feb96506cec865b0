import type { ParsedScript, SyntaxNode } from "unbash";
import type { Variables } from "../local/variables.js";
import { argumentsIn, descendants, nestedScript, parseScript, programIn, variableIn } from "./syntax.js";

/** What a script does with one variable. */
export interface VariableUse {
  /** The script gives it a value of its own. */
  assigned: boolean;
  /** It reads the old value to make a new one, as in `file=$(basename "$file")`. */
  updated: boolean;
  /** It has a value for when the variable is not set, as in `${check:-npm test}`. */
  defaulted: boolean;
  /** It computes with it. Bash takes such a value for an expression, which can run commands. */
  computed: boolean;
}

/** How deep scripts within scripts are followed. A variable may hold a command that names that variable. */
export const MAX_NESTED_SCRIPTS = 4;

const ASSIGNS_ARGUMENTS = /^(read|readarray|mapfile|getopts|local|declare|typeset|unset)$/;
const NUMERIC_TEST = /^-(eq|ne|[lg][te])$/;
/** How a program in another language, written into the command, reads its environment. */
const FOREIGN_READ =
  /(?:\benviron(?:\[|\.get\()|\bgetenv\(|\bENV(?:IRON)?\[|\benv[.[]|\bprintenv +)\\?["']*([A-Za-z_]\w*)/g;

/** The variables that a script reads, also in the scripts that it hands to a shell. `variables` may hold those. */
export function variablesRead(source: string, variables: Variables): Map<string, VariableUse> {
  const read = new Map<string, VariableUse>();
  const assigned = new Set<string>();
  const useOf = (name: string): VariableUse => {
    const use = read.get(name) ?? { assigned: false, updated: false, defaulted: false, computed: false };
    read.set(name, use);
    return use;
  };

  function add(text: string, depth: number): void {
    const script = depth > MAX_NESTED_SCRIPTS ? undefined : parseScript(text);
    if (!script) return;
    for (const [, name = ""] of text.matchAll(FOREIGN_READ)) useOf(name);
    for (const { node, ancestors } of descendants(script)) {
      for (const name of assignedBy(node)) assigned.add(name);
      const nested = node.type === "Command" ? nestedScript(node, variables)?.source : undefined;
      if (nested !== undefined) add(nested, depth + 1);
      const name = variableIn(node);
      if (name === undefined) continue;
      const use = useOf(name);
      use.updated ||= ancestors.some((holder) => holder.type === "Assignment" && holder.name === name);
      use.defaulted ||= node.type === "ParameterExpansion" && /^\$\{\w+:?[-=](?!(""|'')?\}$)/.test(node.text);
      use.computed ||= isComputed(node, ancestors);
    }
  }

  add(source, 0);
  for (const [name, use] of read) use.assigned = assigned.has(name);
  return read;
}

/** Those of `variables` that still have their value wherever the script reads them. */
export function unassignedIn(script: ParsedScript, variables: Variables): Variables {
  const assigned = new Set([...descendants(script)].flatMap(({ node }) => assignedBy(node)));
  return Object.fromEntries(Object.entries(variables).filter(([name]) => !assigned.has(name)));
}

function assignedBy(node: SyntaxNode): string[] {
  if (node.type === "Assignment") return [node.name];
  if (node.type === "For" || node.type === "Select") return [node.name.value];
  if (node.type === "ArithmeticUnary" && /^(\+\+|--)$/.test(node.operator)) return [variableIn(node.operand) ?? ""];
  if (node.type === "ArithmeticBinary" && /^([-+*/%&|^]|<<|>>)?=$/.test(node.operator))
    return [variableIn(node.left) ?? ""];
  const program = programIn(node);
  const args = argumentsIn(node);
  if (program === "printf" && args[0] === "-v") return args.slice(1, 2);
  if (program === "let") return args.map((word) => /^\w*/.exec(word)?.[0] ?? "");
  return ASSIGNS_ARGUMENTS.test(program) ? args : [];
}

function isComputed(node: SyntaxNode, ancestors: readonly SyntaxNode[]): boolean {
  if (node.type === "ParameterExpansion" && node.prefix) return node.prefix === "!";
  // A substitution begins afresh, and gives its output and not the variable.
  const holders = ancestors.slice(ancestors.findLastIndex(({ type }) => type === "Script"));
  return [...holders, node].some((holder, at) => {
    if (holder.type === "TestBinary") return NUMERIC_TEST.test(holder.operator);
    if (holder.type === "ParameterExpansion" || holder.type === "Assignment")
      return holder.index !== undefined && holder.index === holders[at + 1];
    return holder.type === "ArithmeticWord" || holder.type === "Slice" || programIn(holder) === "let";
  });
}
