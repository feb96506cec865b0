import { type OptionSyntax, valuedOption } from "./shell-options.js";
import { isOption, programOf, type ShellWord } from "./shell-words.js";

/** What a command runs in its turn. */
interface InnerCommands {
  transparent?: boolean;
  commands?: ShellWord[][];
  /** The variables that it sets for them. */
  variables?: string[];
  /** A script that it hands to a shell. */
  source?: string;
  unclear?: string;
}

interface Wrapper extends OptionSyntax {
  /** How many operands of its own come before the command. */
  operands?: number;
  /** The options with which it only runs the command. Without this it always needs a rule of its own. */
  plain?: RegExp;
}

const NO_OPTION = /^--$/;
const SUDO_OPTIONS = "chdir chroot close-from command-timeout group host other-user prompt role type user";
const XARGS_OPTIONS = "arg-file delimiter max-args max-chars max-procs process-slot-var";
const WRAPPERS = new Map<string, Wrapper>([
  ["builtin", { plain: NO_OPTION }],
  ["command", { plain: /^(--|-p)$/ }],
  ["doas", { letters: "auC" }],
  ["env", { letters: "auCPS", names: ["argv0", "chdir", "split-string", "unset"], plain: /^(--|-i?|-u|--unset.*)$/ }],
  ["exec", { letters: "a", plain: NO_OPTION }],
  ["flock", { letters: "wE", names: ["conflict-exit-code", "timeout", "wait"], operands: 1 }],
  ["ionice", { letters: "cn", names: ["class", "classdata"], plain: /^-[cn]\d*$/ }],
  ["nice", { letters: "n", names: ["adjustment"], plain: /^-/ }],
  ["nohup", { plain: NO_OPTION }],
  ["setsid", {}],
  ["stdbuf", { letters: "ioe", names: ["input", "output", "error"], plain: /^-/ }],
  ["sudo", { letters: "acghprtuCDRTU", names: SUDO_OPTIONS.split(" ") }],
  ["time", { letters: "fo", names: ["format", "output"], plain: /^-[pv]$/ }],
  ["timeout", { letters: "ks", names: ["kill-after", "signal"], operands: 1, plain: /^-/ }],
  ["watch", { letters: "nq", attached: "d", names: ["interval", "equexit"] }],
  ["xargs", { letters: "adnsEIJLPRS", attached: "eil", names: XARGS_OPTIONS.split(" ") }],
]);

const SHELLS = new Set(["sh", "bash", "dash", "zsh", "ksh"]);
const MORE_ARGUMENTS: ShellWord = { value: "...", known: false };

/** Looks behind `env`, `sudo`, `xargs`, `find -exec`, `sh -c`, `eval` and their like. */
export function innerCommands(words: ShellWord[]): InnerCommands {
  const program = programOf(words);
  const args = words.slice(1);
  if (program === "eval") return script(program, args);
  if (program === "trap") return script(program, args.filter((word) => !isOption(word)).slice(0, 1));
  if (program === "find") return { commands: findActions(args) };
  if (SHELLS.has(program)) {
    const flag = args.findIndex(({ value }) => /^-[A-Za-z]*c[A-Za-z]*$/.test(value));
    if (flag !== -1) return script(program, shellOperands(args.slice(flag)).slice(0, 1));
    const readsInput = shellOperands(args).every(isOption) || /^-[A-Za-z]*s/.test(args[0]?.value ?? "");
    return readsInput ? { unclear: `${program} reads its commands from its input` } : {};
  }
  const wrapper = WRAPPERS.get(program);
  if (!wrapper || (program === "command" && /^-[vV]$/.test(args[0]?.value ?? ""))) return {};
  return unwrap(words, wrapper);
}

/** A shell's script is its first operand, and more options may stand between `-c` and that. */
function shellOperands(args: ShellWord[]): ShellWord[] {
  const isShellOption = ({ value, known }: ShellWord): boolean => known && /^[-+][\w-]*$/.test(value);
  const takesValue = (word: ShellWord | undefined): boolean => /^[-+]\w*o\w*$/i.test(word?.value ?? "");
  return args.filter((word, at) => !isShellOption(word) && !takesValue(args[at - 1]));
}

function unwrap(words: ShellWord[], wrapper: Wrapper): InnerCommands {
  const { operands = 0, plain } = wrapper;
  const program = programOf(words);
  const isEnv = program === "env";
  // A program that is named by a path may be anything.
  let transparent = plain !== undefined && words[0]?.value === program;
  let unclear: string | undefined;
  const variables: string[] = [];
  let at = 1;
  for (let word = words[at]; word; word = words[++at]) {
    const variable = (isEnv ? /^([^=]+)=/ : /^(\w+)=/).exec(word.value)?.[1];
    if (isOption(word) || (isEnv && word.value === "-")) {
      transparent &&= plain?.test(word.value) === true;
      const option = valuedOption(word, words[at + 1], wrapper);
      if (isEnv && /^(S|split-string)$/.test(option?.name ?? "")) unclear = "env splits a string into a command";
      if (option?.length === 2) at++;
    } else if (variable) variables.push(variable);
    else break;
  }
  const command = words.slice(at + operands);
  transparent &&= command.length > 0 && words.slice(0, at + operands).every(({ known }) => known);
  return { transparent, unclear, variables, ...runBy(program, command) };
}

/** Most wrappers run the rest of their words as they stand. */
function runBy(program: string, command: ShellWord[]): InnerCommands {
  const [first] = command;
  if (program === "xargs" && first) return { commands: [[...command, MORE_ARGUMENTS]] };
  if (program === "watch") return { commands: [command], ...script(program, command) };
  if (program === "flock" && /^(-c|--command)$/.test(first?.value ?? "")) return script(program, command.slice(1));
  return { commands: [command] };
}

function script(program: string, words: ShellWord[]): InnerCommands {
  const unclear = words.every(({ known }) => known) ? undefined : `${program} is given text that is not known yet`;
  return { source: words.map(({ value }) => value).join(" "), unclear };
}

function findActions(args: ShellWord[]): ShellWord[][] {
  return args.flatMap(({ value }, at) => {
    if (!/^-(exec|ok)(dir)?$/.test(value)) return [];
    const end = args.findIndex((word, index) => index > at && (word.value === ";" || word.value === "+"));
    const command = args.slice(at + 1, end === -1 ? undefined : end);
    return [command.map((word) => (word.value.includes("{}") ? { ...word, known: false } : word))];
  });
}
