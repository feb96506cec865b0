import type { Node } from "web-tree-sitter";
import { type Check, type Dialect, fieldText, nothingFollows } from "./dialect.js";

const mutableDefault: Check = (node) =>
  ["list", "dictionary", "set"].includes(node.childForFieldName("value")?.type ?? "") &&
  `The default of ${fieldText(node, "name")} is mutable, and is shared by all calls.`;

const leavesBlock = nothingFollows();

export const python: Dialect = {
  functions: ["function_definition"],
  classes: ["class_definition"],
  decisions: [
    ...["if_statement", "elif_clause", "conditional_expression", "if_clause", "case_clause", "except_clause"],
    ...["for_statement", "for_in_clause", "while_statement", "boolean_operator"],
  ],
  identifiers: ["identifier"],
  importers: ["import_statement", "import_from_statement"],
  readImport(node) {
    const names = node.childrenForFieldName("name");
    const from = fieldText(node, "module_name");
    return {
      modules: from ? [from] : names.map((name) => fieldText(name, "name") ?? name.text),
      bindings: names.flatMap((name) => name.childForFieldName("alias") ?? name.firstNamedChild ?? []),
    };
  },
  syntaxChecks: {
    module: misaligned,
    block: (node) => (statementsOf(node).length === 0 ? "An indented block is expected." : misaligned(node)),
    print_statement: (node) => !node.text.includes(">>") && "print is a function, and needs parentheses.",
    exec_statement: () => "exec is a function, and needs parentheses.",
    return_statement: (node) => !isInFunction(node) && "return is outside a function.",
    try_statement: (node) =>
      !node.namedChildren.some(({ type }) => /^(except|finally)/.test(type)) && "try needs except or finally.",
  },
  problemChecks: {
    default_parameter: mutableDefault,
    typed_default_parameter: mutableDefault,
    except_clause(node) {
      if (node.child(1)?.type === ":") return "A bare except also catches KeyboardInterrupt and SystemExit.";
      return node.lastNamedChild?.text === "pass" && "The exception is dropped without a word.";
    },
    comparison_operator(node) {
      const [, operator, right] = node.children;
      if (right?.type === "none" && /^[=!]=$/.test(operator?.type ?? "")) return "Compare with None by is or is not.";
      const isLiteral = ["string", "integer", "float"].includes(right?.type ?? "");
      return isLiteral && /^is\b/.test(operator?.type ?? "") && "is tests identity. Compare with a literal by ==.";
    },
    call(node) {
      const name = fieldText(node, "function");
      return (name === "eval" || name === "exec") && `${name} runs text as code.`;
    },
    keyword_argument: (node) => /^shell\s*=\s*True$/.test(node.text) && "shell=True lets text become commands.",
    wildcard_import: () => "import * hides where names come from.",
    return_statement: leavesBlock,
    raise_statement: leavesBlock,
    break_statement: leavesBlock,
    continue_statement: leavesBlock,
  },
};

function statementsOf(block: Node): Node[] {
  return block.namedChildren.filter(({ isExtra, isError }) => !isExtra && !isError);
}

function misaligned(block: Node): ReturnType<Check> {
  if (block.hasError) return undefined;
  const statements = statementsOf(block);
  const column = block.type === "module" ? 0 : statements[0]?.startPosition.column;
  const stray = statements.find(
    ({ startPosition }, index) =>
      startPosition.column !== column && startPosition.row !== statements[index - 1]?.endPosition.row,
  );
  return stray && { node: stray, message: "This line is not indented like the rest of its block." };
}

function isInFunction(node: Node): boolean {
  for (let outer = node.parent; outer; outer = outer.parent) {
    if (outer.type === "function_definition" || outer.isError) return true;
  }
  return false;
}
