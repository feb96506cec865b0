import { basename } from "node:path";
import { type Command, type ParsedScript, type PipelineNode, parse, type SyntaxNode, type Word } from "unbash";
import { filterVariables, type Variables } from "../local/variables.js";
import type { ShellWord } from "../permissions/shell-words.js";
import { innerCommands } from "../permissions/shell-wrappers.js";

/** A script that a command hands to a shell, as `bash -c` and `eval` do. */
export interface NestedScript {
  /** The word `eval`, or the shell's name. */
  readonly runner: Word;
  readonly words: readonly Word[];
  /** Its text, if that is known before the command runs. */
  readonly source: string | undefined;
  /** Whether some of the text comes from a variable or a substitution. */
  readonly isHeld: boolean;
}

const MAX_WRAPPERS = 8;

/** A script's tree. There is none if the script has a syntax error, or is nested too deeply to be read. */
export function parseScript(source: string): ParsedScript | undefined {
  try {
    const script = parse(source);
    for (const { node } of descendants(script)) if (node.type === "Script" && node.errors?.length) return undefined;
    return script;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** A node and all below it, in the order of the text, each with the nodes that hold it. */
export function* descendants(
  node: SyntaxNode,
  ancestors: readonly SyntaxNode[] = [],
): Generator<{ node: SyntaxNode; ancestors: readonly SyntaxNode[] }> {
  yield { node, ancestors };
  const holders = [...ancestors, node];
  for (const child of childrenOf(node)) yield* descendants(child, holders);
}

/** The parser computes some members on demand, and only its JSON form has them all. */
export function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const members: unknown[] = Object.values(
    "toJSON" in node && typeof node.toJSON === "function" ? node.toJSON() : node,
  );
  return members.flat().filter(isNode);
}

function isNode(value: unknown): value is SyntaxNode {
  return typeof value === "object" && value !== null && "type" in value;
}

/** The program that a simple command runs. It is empty for any other node. */
export function programIn(node: SyntaxNode | undefined): string {
  return node?.type === "Command" ? basename(node.name?.value ?? "") : "";
}

export function argumentsIn(node: SyntaxNode | undefined): string[] {
  return node?.type === "Command" ? node.args.map((word) => (word.type === "Word" ? word.value : word.text)) : [];
}

/** The command at the end of a pipe, or the node itself if it is no pipe. */
export function lastOfPipe(node: PipelineNode): PipelineNode {
  return node.type === "Pipeline" ? (node.commands.at(-1) ?? node) : node;
}

export function isNegated(node: SyntaxNode): boolean {
  return node.type === "Pipeline" && node.prefixes.some(({ type }) => type === "Negation");
}

/** The script in `eval TEXT` or `bash -c TEXT`, also behind `env`, `timeout`, `xargs` and their like. */
export function nestedScript(command: Command, variables: Variables): NestedScript | undefined {
  const written = [command.name, ...command.args].filter((word) => word?.type === "Word");
  const origins = new Map<ShellWord, Word>(
    written.map((word) => [{ value: word.value, known: expandedWord(word, {}) !== undefined }, word]),
  );
  let words = [...origins.keys()];
  for (let depth = 0; depth < MAX_WRAPPERS; depth++) {
    const { source, commands: [inner] = [] } = innerCommands(words);
    const [runner, ...rest] = words.flatMap((word) => origins.get(word) ?? []);
    const program = basename(runner?.value ?? "");
    if (runner && source !== undefined && /^(eval|bash|sh|dash)$/.test(program)) {
      const script = program === "eval" ? rest : rest.filter(({ value }) => value === source).slice(0, 1);
      return script.length > 0 ? scriptOf(runner, script, variables) : undefined;
    }
    if (!inner) return undefined;
    words = inner;
  }
  return undefined;
}

function scriptOf(runner: Word, words: readonly Word[], variables: Variables): NestedScript {
  // The text may be shown to a model, so no secret is read into it.
  const readable = filterVariables(variables, "filtered");
  const values = words.map((word) => expandedWord(word, readable));
  return {
    runner,
    words,
    source: values.includes(undefined) ? undefined : values.join(" "),
    isHeld: words.some((word) => expandedWord(word, {}) === undefined),
  };
}

/** What a word expands to, if it is made of nothing but text and variables in double quotes that have a value. */
function expandedWord({ parts, value }: Word, variables: Variables): string | undefined {
  const pieces = parts?.flatMap((part) => {
    if (part.type === "DoubleQuoted")
      return part.parts.map((child) => (child.type === "Literal" ? child.value : expansionOf(child, variables)));
    return part.type === "Literal" || part.type === "SingleQuoted" || part.type === "AnsiCQuoted"
      ? part.value
      : undefined;
  });
  if (!pieces) return value;
  return pieces.includes(undefined) ? undefined : pieces.join("");
}

function expansionOf(node: SyntaxNode, variables: Variables): string | undefined {
  const name = variableIn(node);
  if (name === undefined || !Object.hasOwn(variables, name)) return undefined;
  if (node.type !== "ParameterExpansion") return variables[name];
  const { prefix, index, operation } = node;
  const keepsValue = !operation || (operation.type === "Default" && !operation.operator.endsWith("+"));
  return keepsValue && !prefix && !index ? variables[name] || undefined : undefined;
}

/** The variable that a node reads. */
export function variableIn(node: SyntaxNode): string | undefined {
  if (node.type === "SimpleExpansion") return node.text.slice(1);
  if (node.type === "ParameterExpansion") return node.parameter;
  return node.type === "ArithmeticWord" ? /^\$?\{?([A-Za-z_]\w*|\?)/.exec(node.value)?.[1] : undefined;
}

/** Text as one word, on one line. */
export function quoted(text: string): string {
  if (!text.includes("\n")) return `'${text.replaceAll("'", `'\\''`)}'`;
  return `$'${text.replaceAll("\\", "\\\\").replaceAll("'", "\\047").replaceAll("\n", "\\n")}'`;
}
