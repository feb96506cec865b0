import type { Node } from "web-tree-sitter";

/** Gives what is wrong with a node, or with another that it points to, if anything is. */
export type Check = (node: Node) => string | { readonly node: Node; readonly message: string } | false | undefined;

/** What the analysis needs to know of one family of grammars. Strings are the types of nodes. */
export interface Dialect {
  readonly functions: readonly string[];
  readonly classes: readonly string[];
  /** What adds a path through a function. */
  readonly decisions: readonly string[];
  /** What uses a name. */
  readonly identifiers: readonly string[];
  /** The statements that import, and for one of them, its modules and the names that it binds. */
  readonly importers: readonly string[];
  readImport(node: Node): { readonly modules: readonly string[]; readonly bindings: readonly Node[] } | undefined;
  /** Faults that the language refuses, and that its lenient grammar lets through. */
  readonly syntaxChecks: Readonly<Record<string, Check>>;
  readonly problemChecks: Readonly<Record<string, Check>>;
}

/** The text of one of a node's fields. */
export function fieldText(node: Node | null, field: string): string | undefined {
  return node?.childForFieldName(field)?.text;
}

/** A check for a statement that leaves its block, after which only `harmless` kinds of node may come. */
export function nothingFollows(...harmless: string[]): Check {
  return (node) => {
    if (!["block", "statement_block"].includes(node.parent?.type ?? "")) return undefined;
    let next = node.nextNamedSibling;
    while (next && ["comment", ...harmless].includes(next.type)) next = next.nextNamedSibling;
    return (
      next !== null && `Line ${next.startPosition.row + 1} can never run, because of this ${node.firstChild?.text}.`
    );
  };
}
