import type { Node } from "web-tree-sitter";
import type { CodeAnalysis, CodeFinding, CodeFunction, CodeLanguage } from "./code-analysis.js";
import { type Check, type Dialect, fieldText } from "./dialect.js";
import { javascript } from "./javascript.js";
import { withSyntaxTree } from "./parse-code.js";
import { python } from "./python.js";

const MAX_COMPLEXITY = 10;
const MAX_QUOTED_LENGTH = 40;

export function readCode(code: string, language: CodeLanguage): Promise<CodeAnalysis> {
  const dialect = language === "python" ? python : javascript;
  return withSyntaxTree(code, language, (root) => {
    const { functions, classes } = outline(root, dialect);
    const imports = root.descendantsOfType([...dialect.importers]).flatMap((node) => dialect.readImport(node) ?? []);
    const tangled = functions
      .filter(({ complexity }) => complexity > MAX_COMPLEXITY)
      .map(({ name, line, complexity }) => ({
        line,
        column: 1,
        message: `${name} has ${complexity} paths. Split it.`,
      }));
    const bindings = imports.flatMap((statement) => statement.bindings);
    return {
      language,
      lines: code === "" ? 0 : code.replace(/\n$/, "").split("\n").length,
      functions,
      classes,
      imports: [...new Set(imports.flatMap(({ modules }) => modules))],
      syntaxErrors: inOrder([...parseErrors(root), ...check(root, dialect.syntaxChecks)]),
      problems: inOrder([...check(root, dialect.problemChecks), ...unused(bindings, root, dialect), ...tangled]),
    };
  });
}

interface Scope {
  readonly endIndex: number;
  readonly name: string;
  /** Absent for a class. */
  readonly counted?: { complexity: number };
}

/** Named functions and classes. The branches of a nameless function count for the named one around it. */
function outline(root: Node, dialect: Dialect): Pick<CodeAnalysis, "functions" | "classes"> {
  const functions: CodeFunction[] = [];
  const classes: CodeAnalysis["classes"][number][] = [];
  const scopes: Scope[] = [];
  for (const node of root.descendantsOfType([...dialect.functions, ...dialect.classes, ...dialect.decisions])) {
    while ((scopes.at(-1)?.endIndex ?? Infinity) <= node.startIndex) scopes.pop();
    const outer = scopes.at(-1);
    if (dialect.decisions.includes(node.type)) {
      if (outer?.counted) outer.counted.complexity++;
      continue;
    }
    const ownName = node.isNamed ? nameOf(node) : undefined;
    if (ownName === undefined) continue;
    const name = outer ? `${outer.name}.${ownName}` : ownName;
    const place = { name, line: node.startPosition.row + 1, endLine: node.endPosition.row + 1 };
    if (dialect.classes.includes(node.type)) {
      classes.push(place);
      scopes.push({ name, endIndex: node.endIndex });
    } else {
      const parameters = fieldText(node, "parameters") ?? `(${fieldText(node, "parameter") ?? ""})`;
      const counted = { ...place, parameters: parameters.replace(/\s+/g, " "), complexity: 1 };
      functions.push(counted);
      scopes.push({ name, endIndex: node.endIndex, counted });
    }
  }
  return { functions, classes };
}

/** A definition's own name, or that of the variable, field or export that holds it. */
function nameOf(node: Node): string | undefined {
  const own = fieldText(node, "name");
  if (own !== undefined) return own;
  const { parent } = node;
  if (parent?.type === "export_statement") return "default";
  if (parent?.type === "assignment_expression") return fieldText(parent, "left");
  if (!parent?.childForFieldName("value")?.equals(node)) return undefined;
  return fieldText(parent, "name") ?? fieldText(parent, "key") ?? fieldText(parent, "property");
}

/** The innermost errors, which are nearest to their cause. */
function parseErrors(root: Node): CodeFinding[] {
  const found: CodeFinding[] = [];
  const pending = root.hasError ? [root] : [];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const faulty = node.children.filter(({ hasError, isMissing }) => hasError || isMissing);
    for (const child of faulty) pending.push(child);
    if (faulty.length > 0) continue;
    const quoted = node.text.slice(0, MAX_QUOTED_LENGTH).split("\n")[0]?.trim().toWellFormed();
    found.push(at(node, node.isMissing ? `Missing "${node.type}".` : `Invalid syntax at "${quoted}".`));
  }
  return found;
}

function check(root: Node, checks: Readonly<Record<string, Check>>): CodeFinding[] {
  return root.descendantsOfType(Object.keys(checks)).flatMap((node) => {
    const fault = checks[node.type]?.(node);
    if (!fault) return [];
    return typeof fault === "string" ? at(node, fault) : at(fault.node, fault.message);
  });
}

/** A name in quotes counts as used, for Python's `__all__` and its quoted annotations. */
function unused(bindings: readonly Node[], root: Node, dialect: Dialect): CodeFinding[] {
  if (bindings.length === 0) return [];
  const bound = new Set(bindings.map(({ id }) => id));
  const uses = root.descendantsOfType([...dialect.identifiers, "string_content"]).filter(({ id }) => !bound.has(id));
  const used = new Set(uses.map(({ text }) => text));
  return bindings
    .filter(({ text }) => !used.has(text))
    .map((name) => at(name, `${name.text} is imported and never used.`));
}

function at({ startPosition }: Node, message: string): CodeFinding {
  return { line: startPosition.row + 1, column: startPosition.column + 1, message };
}

function inOrder(findings: CodeFinding[]): CodeFinding[] {
  return findings.sort((a, b) => a.line - b.line || a.column - b.column);
}
