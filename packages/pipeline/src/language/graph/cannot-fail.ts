import {
  argumentsIn,
  descendants,
  isNegated,
  MAX_NESTED_SCRIPTS,
  nestedScript,
  optionsSetBy,
  parseScript,
  programIn,
  type Strictness,
  type SyntaxNode,
  strictnessOf,
} from "@attractor/agent/internal/shell";

/** What becomes of the checks in a piece of script: it has none, their results are all thrown away, or one counts. */
type Fate = "none" | "dropped" | "counted";

interface Reading extends Pick<Strictness, "stops" | "pipes"> {
  readonly strict: boolean;
  readonly variables: Record<string, string>;
  readonly depth: number;
}

/** These prepare or print. They can fail, but say nothing of the work. */
const NO_CHECK = /^(true|:|echo|printf|cd|set|export|mkdir|sleep|source|\.)$/;
const FILTER = /^(tail|head|cat|tee|sort|wc)$/;

/** Whether a gate's command plainly does nothing but succeed, or throws its result away. */
export function cannotFail(command: string): boolean {
  return command.trim() !== "" && fateOfScript(command, { strict: true, variables: {}, depth: 0 }) !== "counted";
}

/** Whether a gate's command runs a check, and succeeds however that ends, as `npm test || true` does. */
export function dropsResult(command: string, strict: boolean, variables: Record<string, string>): boolean {
  return fateOfScript(command, { strict, variables, depth: 0 }) === "dropped";
}

function fateOfScript(source: string, outer: Omit<Reading, "stops" | "pipes">): Fate {
  const script = outer.depth > MAX_NESTED_SCRIPTS ? undefined : parseScript(source);
  if (!script) return "counted";
  const rules = outer.strict ? strictnessOf(script, true, outer.variables) : undefined;
  const options = script.commands.flatMap(({ command }) => optionsSetBy(command));
  const stops = rules?.stops === true || (options.includes("-e") && !options.includes("+e"));
  return fateOf(script, { ...outer, stops, pipes: rules?.pipes === true || options.includes("-pipefail") });
}

function fateOf(node: SyntaxNode, reading: Reading): Fate {
  const of = (part: SyntaxNode): Fate => fateOf(part, reading);
  // Where only the last part's status counts, an earlier one can still end the script.
  const unheeded = (part: SyntaxNode): Fate => (mayExit(part) ? "counted" : dropped(of(part)));
  switch (node.type) {
    case "Script":
    case "CompoundList":
      return together(
        node.commands.map(({ command }, at) =>
          reading.stops || at === node.commands.length - 1 ? of(command) : unheeded(command),
        ),
      );
    case "AndOr":
      return together(node.commands.map((part, at) => (node.operators.includes("||", at) ? unheeded(part) : of(part))));
    case "Pipeline": {
      const last = node.commands.at(-1);
      const losesStatus = !reading.pipes && !isNegated(node) && FILTER.test(programIn(last));
      return isNegated(node) ? "counted" : losesStatus ? "dropped" : together(node.commands.map(of));
    }
    case "If": {
      const arms = [node, ...node.elif];
      const bodies = [...arms.map((arm) => arm.then), ...(node.else ? [node.else] : [])];
      return together([...arms.map(({ clause }) => unheeded(clause)), ...bodies.map(of)]);
    }
    case "Subshell":
    case "BraceGroup":
    case "For":
      return of(node.body);
    case "Redirected":
      return of(node.command);
    case "Command": {
      if (!node.name)
        return node.prefix.some((word) => "text" in word && /\$\(|`/.test(word.text)) ? "counted" : "none";
      const source = nestedScript(node, reading.variables)?.source;
      if (source !== undefined) return fateOfScript(source, { ...reading, depth: reading.depth + 1 });
      // What is written to a file may be the outcome, for the status file.
      if (node.redirects.some((to) => to.type === "Redirect" && /status/i.test(to.target?.text ?? "")))
        return "counted";
      return NO_CHECK.test(programIn(node)) || (programIn(node) === "exit" && !mayExit(node)) ? "none" : "counted";
    }
    default:
      return "counted";
  }
}

function mayExit(node: SyntaxNode): boolean {
  for (const { node: part } of descendants(node))
    if (part.type === "Function" || (programIn(part) === "exit" && argumentsIn(part)[0] !== "0")) return true;
  return false;
}

function dropped(fate: Fate): Fate {
  return fate === "none" ? "none" : "dropped";
}

function together(fates: readonly Fate[]): Fate {
  return fates.includes("counted") ? "counted" : fates.includes("dropped") ? "dropped" : "none";
}
