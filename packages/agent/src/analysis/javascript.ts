import { type Check, type Dialect, fieldText, nothingFollows } from "./dialect.js";

/** Declarations are hoisted, so they may follow a return. */
const leavesBlock = nothingFollows(
  ...["function_declaration", "generator_function_declaration", "type_alias_declaration", "interface_declaration"],
  "empty_statement",
);

const assignsInCondition: Check = (node) =>
  node.childForFieldName("condition")?.firstNamedChild?.type === "assignment_expression" &&
  "The condition assigns. Was === meant?";

/** JavaScript, and TypeScript, whose grammar extends it. */
export const javascript: Dialect = {
  functions: [
    ...["function_declaration", "generator_function_declaration", "method_definition"],
    ...["function_expression", "generator_function", "arrow_function"],
  ],
  classes: ["class_declaration", "abstract_class_declaration", "class"],
  decisions: [
    ...["if_statement", "ternary_expression", "switch_case", "catch_clause", "&&", "||", "??"],
    ...["for_statement", "for_in_statement", "while_statement", "do_statement"],
  ],
  identifiers: ["identifier", "type_identifier", "shorthand_property_identifier"],
  importers: ["import_statement", "export_statement", "call_expression"],
  readImport(node) {
    const isLoader = node.type === "call_expression" && ["require", "import"].includes(node.firstChild?.text ?? "");
    const source = isLoader ? node.childForFieldName("arguments")?.firstNamedChild : node.childForFieldName("source");
    if (source?.type !== "string") return undefined;
    const names = node.type === "import_statement" ? node.descendantsOfType("identifier") : [];
    // Of `a as b`, only b is bound.
    return { modules: [source.text.slice(1, -1)], bindings: names.filter((name) => name.nextSibling?.type !== "as") };
  },
  syntaxChecks: {},
  problemChecks: {
    binary_expression(node) {
      const operator = fieldText(node, "operator") ?? "";
      if (!/^[=!]==?$/.test(operator)) return undefined;
      const sides = [fieldText(node, "left"), fieldText(node, "right")];
      if (sides.includes("NaN")) return "Nothing equals NaN. Use Number.isNaN.";
      return operator.length === 2 && !sides.includes("null") && `${operator} converts types. Use ${operator}=.`;
    },
    variable_declaration: () => "var ignores blocks. Use const or let.",
    catch_clause: (node) =>
      node.childForFieldName("body")?.namedChildCount === 0 && "The exception is dropped without a word.",
    call_expression: (node) =>
      node.firstChild?.type === "identifier" && node.firstChild.text === "eval" && "eval runs text as code.",
    debugger_statement: () => "A debugger statement was left in.",
    predefined_type: (node) => node.text === "any" && "any turns type checking off. Use unknown.",
    if_statement: assignsInCondition,
    while_statement: assignsInCondition,
    return_statement: leavesBlock,
    throw_statement: leavesBlock,
    break_statement: leavesBlock,
    continue_statement: leavesBlock,
  },
};
