import { basename } from "node:path";
import type { AndOr, Command, ParsedScript, Pipeline, PipelineNode, Statement, SyntaxNode } from "unbash";
import type { Variables } from "../local/variables.js";
import { givesUp, isQuestion, isSearch, leavesEarly, type Strictness, strictnessOf } from "./failure-handling.js";
import { MAX_NESTED_SCRIPTS, unassignedIn } from "./script-variables.js";
import {
  ASKED,
  BLIND_EVAL,
  BLIND_SHELL,
  CHECK,
  DRAIN,
  FUNCTIONS,
  NO_NOTE,
  PIPE,
  STOP_AT_FAILURE,
} from "./strict-runtime.js";
import {
  argumentsIn,
  childrenOf,
  descendants,
  isNegated,
  lastOfPipe,
  type NestedScript,
  nestedScript,
  parseScript,
  programIn,
  quoted,
} from "./syntax.js";

/** How a script is to be run. */
export interface StrictOptions {
  /** Whether its status decides that work is done. */
  readonly gate: boolean;
  /** What it will find in its environment, for `bash -c "$check"` and `eval "$check"`. */
  readonly variables: Variables;
}

/** What holds for the whole of one shell's script. */
interface Shell extends StrictOptions, Strictness {
  readonly functions: ReadonlySet<string>;
}

/** Where in a script a node stands. */
interface PlaceInScript {
  readonly depth: number;
  /** In a condition, whose pipes keep their last command's status. In a check that one calls, only searches do. */
  readonly asked?: "condition" | "check";
  /** Its failure leads to an `||`. */
  readonly handled?: boolean;
  /** Nothing runs after it, so that its status is the script's. */
  readonly last?: boolean;
  readonly inBackticks?: boolean;
  /** The variable in which the loop around it notes a try that failed. */
  readonly tries?: string;
}

const LABEL_LENGTH = 200;
/** Stands for `sh`, which may be a shell that cannot tell how a pipe's commands ended. */
const BASH_AS_SH = '"$BASH" -O xpg_echo';

/**
 * Rewrites a bash script so that it stops at its first failure, in a pipe too. Text is only added, and no line break,
 * so quoting and line numbers stay. The rules and their reasons are in specs/commands.md.
 */
export function strictScript(source: string, options: StrictOptions): string {
  return forNewShell(source, options, { depth: 0 });
}

/** A command as a reader needs it: with the script that a variable holds, in place of `bash -c "$check"`. */
export function spelledOut(source: string, variables: Variables): string {
  const script = parseScript(source);
  if (!script) return source;
  const known = unassignedIn(script, variables);
  let text = source;
  for (const { node, ancestors } of [...descendants(script)].reverse()) {
    if (node.type !== "Command" || ancestors.some(({ type }) => type === "CommandExpansion")) continue;
    const nested = nestedScript(node, known);
    if (!nested?.isHeld || nested.source === undefined) continue;
    const { pos, end } = spanOf(nested);
    const isWhole = source.slice(0, nested.runner.pos).trim() === "" && source.slice(end).trim() === "";
    if (isWhole) return nested.source;
    text = text.slice(0, pos) + quoted(nested.source) + text.slice(end);
  }
  return text;
}

function forNewShell(source: string, { gate, variables: given }: StrictOptions, place: PlaceInScript): string {
  const script = parseScript(source);
  if (!script) return BLIND_SHELL + source;
  const variables = unassignedIn(script, given);
  const functions = new Set(
    [...descendants(script)].flatMap(({ node }) => (node.type === "Function" ? node.name.value : [])),
  );
  const shell = { gate, variables, functions, ...strictnessOf(script, gate, variables) };
  if (!shell.stops && !gate) return source;
  const rewritten = new Rewriter(source, shell).rewrite(script, { ...place, last: true });
  const hasOwnStatus = script.commands.length <= 1 && script.commands.every(({ command }) => isSimple(command, shell));
  if (hasOwnStatus) return rewritten;
  return FUNCTIONS + (shell.stops ? STOP_AT_FAILURE : "") + rewritten;
}

/** Whether it is programs joined by `&&`, `||` and `!`, and runs no other part of the script. */
function isSimple(node: SyntaxNode, shell: Shell): boolean {
  if (node.type === "AndOr") return node.commands.every((part) => isSimple(part, shell));
  if (node.type === "Pipeline") return node.commands.length === 1 && isSimple(lastOfPipe(node), shell);
  if (node.type !== "Command") return node.type === "TestCommand";
  const program = programIn(node);
  return program !== "" && program !== "eval" && !shell.functions.has(program);
}

function spanOf({ words }: NestedScript): { pos: number; end: number } {
  return { pos: words[0]?.pos ?? 0, end: words.at(-1)?.end ?? 0 };
}

/** Walks one text's tree, and collects what is to be added to it. */
class Rewriter {
  readonly #source: string;
  readonly #shell: Shell;
  readonly #edits: { pos: number; end: number; text: string }[] = [];

  constructor(source: string, shell: Shell) {
    this.#source = source;
    this.#shell = shell;
  }

  rewrite(script: ParsedScript, place: PlaceInScript): string {
    this.#statements(script.commands, place);
    let rewritten = "";
    let copied = 0;
    for (const { pos, end, text } of this.#edits.toSorted((a, b) => a.pos - b.pos)) {
      rewritten += this.#source.slice(copied, pos) + text;
      copied = end;
    }
    return rewritten + this.#source.slice(copied);
  }

  #visit(node: SyntaxNode, place: PlaceInScript): void {
    const inner = { ...place, last: false };
    if (node.type === "CompoundList") this.#statements(node.commands, inner);
    else if (node.type === "AndOr") this.#list(node, place, false);
    else if (node.type === "Pipeline") this.#pipe(node, place);
    else if (node.type === "Command") this.#command(node, place);
    else if (node.type === "Function") this.#visit(node.body, { depth: place.depth, inBackticks: place.inBackticks });
    else if (node.type !== "Word" && node.type !== "Coproc" && !/^(Here|Arithmetic(?!For))/.test(node.type)) {
      const condition = "clause" in node ? node.clause : undefined;
      for (const child of childrenOf(node))
        this.#visit(child, child === condition ? { ...inner, asked: "condition" } : inner);
    }
  }

  #statements(statements: readonly Statement[], place: PlaceInScript): void {
    for (const [at, { command, background }] of statements.entries()) {
      if (background) continue;
      const next = statements[at + 1];
      const last = place.last && !next;
      if (last && at > 0 && this.#shell.stops && isSimple(command, this.#shell)) this.#insert(command.pos, NO_NOTE);
      const isAskedFor = !this.#shell.stops && next !== undefined && this.#text(next).includes("$?");
      const isHeeded = last || place.asked === "condition" || isAskedFor;
      if (isHeeded) this.#visit(command, { ...place, last });
      else this.#unheeded(command, { ...place, last });
    }
  }

  /** A command whose status nothing looks at. `set -e` stops at most of those, and the rest are dealt with here. */
  #unheeded(command: PipelineNode | AndOr, place: PlaceInScript): void {
    const { stops, lists } = this.#shell;
    const bare = command.type === "Redirected" ? command.command : command;
    if (command.type === "AndOr") this.#list(command, place, lists);
    else if (lists && /^(For|ArithmeticFor|While)$/.test(bare.type)) this.#loop(command, place);
    else this.#visit(command, place);

    const isCounting = bare.type === "ArithmeticCommand" && /\+\+|--|(?<![=!<>])=(?!=)/.test(bare.body);
    // `((count++))` has a status of 1 when it counts from 0.
    if (stops && (isCounting || programIn(bare) === "let")) this.#insert(command.end, " || :");
    // Before 4.1, bash does not stop at these by itself.
    else if ((stops && /^(Subshell|TestCommand|ArithmeticCommand)$/.test(bare.type)) || (lists && isNegated(command)))
      this.#insert(command.end, `; ${CHECK} ${this.#label(command, place)}`);
  }

  /** `for try in 1 2 3; do check && break; done` may try again, and fails if its last try did. */
  #loop(loop: PipelineNode, place: PlaceInScript): void {
    const retries = [...descendants(loop)].some(({ node }) => node.type === "AndOr" && endsIn(node, "break"));
    const tries = retries ? `__strict_try_${loop.pos}` : undefined;
    if (tries) this.#insert(loop.pos, `${tries}=0; `);
    this.#visit(loop, { ...place, tries });
    if (tries) this.#insert(loop.end, `; ${CHECK} ${this.#label(loop, place)} $${tries}`);
  }

  /** With `checked`, a failure before the last `&&` stops the script, unless it is a condition's. */
  #list(list: AndOr, place: PlaceInScript, checked: boolean): void {
    const { commands, operators } = list;
    const conditions = place.last && !operators.includes("||") ? 0 : leadingConditions(list);
    const checks = checked && operators.at(-1) === "&&" && conditions < commands.length - 1;
    const tries = checks && endsIn(list, "break") ? place.tries : undefined;
    const opensGroup = checks && conditions > 0;
    for (const [at, command] of commands.entries()) {
      if (at === conditions && opensGroup) this.#insert(command.pos, "{ ");
      if (at === conditions && tries) this.#insert(command.pos, `${tries}=0; `);
      const handled = place.handled || tries !== undefined || operators.includes("||", at);
      this.#visit(command, { ...place, handled, last: false, ...(at < conditions && { asked: "condition" }) });
    }
    if (!checks) return;
    const tried = { pos: commands[conditions]?.pos ?? list.pos, end: commands.at(-2)?.end ?? list.end };
    this.#insert(list.end, tries ? ` || ${tries}=$?` : `; ${CHECK} ${this.#label(tried, place)}`);
    if (opensGroup) this.#insert(list.end, "; }");
  }

  #pipe(pipe: Pipeline, outer: PlaceInScript): void {
    const place: PlaceInScript = { ...outer, last: false, ...(isNegated(pipe) && { asked: "condition" }) };
    const { commands } = pipe;
    const isAsked = place.asked === "condition" || (place.asked === "check" && isSearch(lastOfPipe(pipe)));
    if (commands.length < 2 || isAsked || !this.#shell.pipes) {
      for (const command of commands) this.#visit(command, place);
      return;
    }
    const { gate, stops } = this.#shell;
    const labels: string[] = [];
    this.#insert(pipe.pos, "{ ");
    for (const [at, command] of commands.entries()) {
      // `tail -f` ends only when it sees its reader go.
      const isEarly = at > 0 && leavesEarly(command) && !follows(commands[0]);
      // Many programs report a closed pipe as an error of their own. `cat` dies of the signal, which shows the cause.
      if (isEarly) this.#insert(command.pos, gate ? "{ " : "command -p cat | ");
      if (isEarly && !gate) labels.push("cat");
      labels.push(this.#label(command, place));
      this.#visit(command, place);
      if (isEarly && gate) this.#insert(command.end, `; ${DRAIN}; }`);
    }
    const answersPrompts = programIn(commands[0]) === "yes" && !commands.some(leavesEarly);
    const flags = `-${!gate || answersPrompts ? "e" : ""}${place.handled || !stops ? "q" : ""}`;
    this.#insert(pipe.end, `; ${PIPE} ${flags} ${labels.join(" ")} \${PIPESTATUS[@]}; }`);
  }

  #command(command: Command, place: PlaceInScript): void {
    if (!command.name) {
      this.#substitutions(command, place);
      return;
    }
    if (place.asked === "condition" && this.#shell.functions.has(command.name.value))
      this.#insert(command.pos, `${ASKED}=1 `);
    if (place.inBackticks || place.depth >= MAX_NESTED_SCRIPTS) return;
    const nested = nestedScript(command, this.#shell.variables);
    if (nested) this.#nested(nested, place);
    else if (this.#shell.gate && place.asked !== "condition") this.#hereScript(command, place);
  }

  /** Only an assignment has the status of its substitution. As an argument, one is just text. */
  #substitutions(assignment: Command, place: PlaceInScript): void {
    for (const { node, ancestors } of descendants(assignment)) {
      if (node.type !== "CommandExpansion" || ancestors.some(({ type }) => type === "Script")) continue;
      // With escapes, the positions are those of another text.
      if (!node.script || node.script.source !== undefined) continue;
      const { commands } = node.script;
      const [first] = commands;
      const hasOwnStatus = commands.length === 1 && first?.command.type === "Command";
      // Bash turns `-e` off in a substitution, and 3.2 has no option that keeps it.
      if (first && !hasOwnStatus && this.#shell.stops && !place.asked) this.#insert(first.pos, "set -e; ");
      const inBackticks = place.inBackticks || node.text.startsWith("`");
      this.#statements(commands, { ...place, inBackticks, last: true });
    }
  }

  #nested(nested: NestedScript, outer: PlaceInScript): void {
    const { runner, source, isHeld } = nested;
    const isEval = runner.value === "eval";
    // A variable holds a whole check, which is as strict under `!` as anywhere.
    const asked = outer.asked && isHeld ? "check" : outer.asked;
    if (asked === "condition" || !(this.#shell.gate || isHeld || isEval)) return;
    const place = { depth: outer.depth + 1, asked };
    const span = spanOf(nested);
    // `xargs` and `find` put a file's name in place of `{}`, and would do so in a label too.
    if (source === undefined || source.includes("{}")) {
      if (this.#shell.gate) this.#blind(nested);
      return;
    }
    const rewritten = isEval
      ? this.#evaluated(source, { ...outer, ...place })
      : forNewShell(source, this.#shell, place);
    if (rewritten === source) return;
    this.#useBash(runner);
    const lineBreaks = "\\\n".repeat(this.#text(span).split("\n").length - 1);
    this.#edits.push({ ...span, text: quoted(rewritten) + lineBreaks });
  }

  #evaluated(source: string, place: PlaceInScript): string {
    const script = parseScript(source);
    return script ? new Rewriter(source, this.#shell).rewrite(script, place) : source;
  }

  #blind(nested: NestedScript): void {
    const { pos, end } = spanOf(nested);
    const { runner } = nested;
    if (runner.value === "eval") {
      if (this.#shell.stops) this.#edits.push({ pos: runner.pos, end: runner.end, text: BLIND_EVAL });
      return;
    }
    if (!/^["']/.test(this.#text({ pos, end }))) return;
    this.#useBash(runner);
    this.#insert(pos, quoted(BLIND_SHELL));
  }

  /** `bash <<'EOF'` */
  #hereScript(command: Command, place: PlaceInScript): void {
    const here = command.redirects.find((redirect) => redirect.type === "HereDoc");
    const readsInput =
      /^(bash|sh|dash)$/.test(programIn(command)) && argumentsIn(command).every((word) => /^-/.test(word));
    if (!here || !readsInput || !command.name) return;
    const { text } = here.body;
    const isVerbatim = here.delimiter?.quoted === true;
    if (!isVerbatim && /[$`\\]/.test(text)) return;
    const rewritten = forNewShell(text, this.#shell, { depth: place.depth + 1 });
    if (rewritten === text) return;
    this.#useBash(command.name);
    const { pos, end } = here.body;
    this.#edits.push({ pos, end, text: isVerbatim ? rewritten : rewritten.replace(/[$`\\]/g, "\\$&") });
  }

  #useBash({ value, pos, end }: NestedScript["runner"]): void {
    if (/^(sh|dash)$/.test(basename(value))) this.#edits.push({ pos, end, text: BASH_AS_SH });
  }

  #label(span: { pos: number; end: number }, { inBackticks }: PlaceInScript): string {
    const [line = ""] = this.#text(span).split("\n", 1);
    const label = line.slice(0, LABEL_LENGTH).toWellFormed();
    return quoted(inBackticks ? label.replace(/[`"'\\]/g, "") : label);
  }

  #text({ pos, end }: { pos: number; end: number }): string {
    return this.#source.slice(pos, end);
  }

  #insert(pos: number, text: string): void {
    this.#edits.push({ pos, end: pos, text });
  }
}

/** How many commands at a list's start only decide whether the rest is run. */
function leadingConditions(list: AndOr): number {
  const { commands, operators } = list;
  if (operators.at(-1) === "&&" && (givesUp(commands.at(-1)) || endsIn(list, "continue"))) return commands.length - 1;
  const firstAction = commands.findIndex((command) => !isQuestion(command));
  const questions = firstAction === -1 ? commands.length - 1 : firstAction;
  return questions === 0 ? 0 : operators.lastIndexOf("&&", questions - 1) + 1;
}

function endsIn({ commands }: AndOr, program: string): boolean {
  const last = commands.at(-1);
  return programIn(last?.type === "BraceGroup" ? last.body.commands.at(-1)?.command : last) === program;
}

function follows(writer: SyntaxNode | undefined): boolean {
  return programIn(writer) === "tail" && argumentsIn(writer).some((word) => /^(-\w*f|--follow)/i.test(word));
}
