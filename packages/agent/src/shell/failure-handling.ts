import type { ParsedScript, PipelineNode, SyntaxNode } from "unbash";
import type { Variables } from "../local/variables.js";
import { MAX_NESTED_SCRIPTS } from "./script-variables.js";
import { argumentsIn, descendants, lastOfPipe, nestedScript, parseScript, programIn, variableIn } from "./syntax.js";

/** Which of the strict rules hold for a script, given what it does about failures itself. */
export interface Strictness {
  /** It stops at a command that fails. */
  readonly stops: boolean;
  /** A pipe fails if any of its commands does. */
  readonly pipes: boolean;
  /** It stops at `a && b` and `! a` too, which `set -e` lets pass. */
  readonly lists: boolean;
}

type Descendant = { node: SyntaxNode; ancestors: readonly SyntaxNode[] };

/** A script that takes charge of its failures keeps that charge. In a gate, neither `set -e` nor printing `$?` does. */
export function strictnessOf(script: ParsedScript, gate: boolean, variables: Variables): Strictness {
  const nodes = [...withEvaluated(script, variables, 0)];
  const options = new Set(nodes.flatMap(({ node }) => optionsSetBy(node)));
  const heeds = (name: string): boolean =>
    gate ? actsOn(name, nodes) : nodes.some(({ node }) => variableIn(node) === name);
  const heedsPipes = heeds("PIPESTATUS");
  const stops = !(heedsPipes || heeds("?") || options.has("+e") || (!gate && options.has("-e")));
  return {
    stops,
    pipes: (gate || stops) && !heedsPipes && !options.has("+pipefail"),
    lists: gate && (stops || options.has("-e")),
  };
}

/** What a `set` command turns on (`-e`, `-pipefail`) and off (`+e`, `+pipefail`). */
export function optionsSetBy(node: SyntaxNode): string[] {
  if (programIn(node) !== "set") return [];
  const args = argumentsIn(node);
  const options = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  return options.flatMap((word, at) => {
    const [sign, ...letters] = /^[-+][A-Za-z]+$/.test(word) ? word : "";
    const names = letters.map((letter) => (letter === "o" ? options[at + 1] : letter));
    return names.map((name) => `${sign}${name === "errexit" ? "e" : name}`);
  });
}

/** What `eval` runs is part of the script around it. */
function* withEvaluated(script: ParsedScript, variables: Variables, depth: number): Generator<Descendant> {
  for (const descendant of descendants(script)) {
    yield descendant;
    const { node } = descendant;
    if (node.type !== "Command" || programIn(node) !== "eval" || depth >= MAX_NESTED_SCRIPTS) continue;
    const inner = parseScript(nestedScript(node, variables)?.source ?? "");
    if (inner) yield* withEvaluated(inner, variables, depth + 1);
  }
}

/** Whether a variable, or one that it is copied to, is used for anything but printing. */
function actsOn(name: string, nodes: readonly Descendant[]): boolean {
  const carriers = new Set([name]);
  for (const carrier of carriers) {
    for (const { node, ancestors } of nodes) {
      if (variableIn(node) !== carrier) continue;
      const user = ancestors.findLast(
        ({ type }) => type === "Assignment" || type === "Command" || type === "Statement",
      );
      if (user?.type === "Assignment") carriers.add(user.name);
      else if (!/^(echo|printf)$/.test(programIn(user))) return true;
    }
  }
  return false;
}

/** Whether a command only asks something, so that its failing is an answer: `[ -f x ]`, `git diff | grep -q TODO`. */
export function isQuestion(node: PipelineNode): boolean {
  const last = lastOfPipe(node);
  if (last.type === "TestCommand" || last.type === "ArithmeticCommand") return true;
  const program = programIn(last);
  const args = argumentsIn(last);
  if (/^(\[|test|type|which|hash)$/.test(program)) return true;
  if (program === "command") return args[0] === "-v";
  if (program === "git") return args[0] === "diff" && args.includes("--quiet");
  if (program === "cmp") return args.includes("-s");
  return isSearch(last) && args.some((word) => /^(-[A-Za-z]*q[A-Za-z]*|--quiet|--silent)$/.test(word));
}

export function isSearch(node: SyntaxNode): boolean {
  return /^([ef]?grep|rg)$/.test(programIn(node));
}

/** Whether a pipe's reader may end before its input does. */
export function leavesEarly(node: SyntaxNode): boolean {
  return [...descendants(node)].some(({ node: part }) => {
    const program = programIn(part);
    const says = (pattern: RegExp): boolean => argumentsIn(part).some((word) => pattern.test(word));
    if (isSearch(part)) return says(/^(-[A-Za-z]*[qml]|--(quiet|silent|max-count))/);
    if (program === "sed") return says(/(^|[\d/;{ ])[qQ]\b/);
    if (program.endsWith("awk")) return says(/\bexit\b/);
    return program === "head" || program === "break" || (program === "read" && node.type !== "While");
  });
}

/** Whether a command ends the script or function in failure: `exit 1`, `{ echo no; false; }`. */
export function givesUp(node: SyntaxNode | undefined): boolean {
  if (node?.type === "BraceGroup" || node?.type === "Subshell") return givesUp(node.body.commands.at(-1)?.command);
  const program = programIn(node);
  return program === "false" || (/^(exit|return)$/.test(program) && /^[1-9]/.test(argumentsIn(node)[0] ?? ""));
}
