import { isOption, programOf, type ShellWord } from "./shell-words.js";

/** What a command runs in its turn. */
export interface InnerCommands {
  transparent?: boolean;
  commands?: ShellWord[][];
  /** The variables that it sets for them. */
  variables?: string[];
  /** A script that it hands to a shell. */
  source?: string;
  unclear?: string;
}

interface Wrapper {
  /** Its options that take a value. */
  valued?: RegExp;
  /** How many operands of its own come before the command. */
  operands?: number;
  /** The options with which it only runs the command. Without this it always needs a rule of its own. */
  plain?: RegExp;
}

const NO_OPTION = /^--$/;
const WRAPPERS = new Map<string, Wrapper>([
  ["builtin", { plain: NO_OPTION }],
  ["command", { plain: /^(--|-p)$/ }],
  ["doas", { valued: /^-[uC]$/ }],
  ["env", { valued: /^(-[uCS]|--unset|--chdir)$/, plain: /^(--|-i|-u|--unset.*)$/ }],
  ["exec", { valued: /^-a$/, plain: NO_OPTION }],
  ["flock", { valued: /^-[wE]$/, operands: 1 }],
  ["ionice", { valued: /^-[cn]$/, plain: /^-[cn]\d*$/ }],
  ["nice", { valued: /^-n$/, plain: /^-/ }],
  ["nohup", { plain: NO_OPTION }],
  ["setsid", {}],
  ["stdbuf", { valued: /^-[ioe]$/, plain: /^-/ }],
  ["sudo", { valued: /^(-[ugCDhpRTU]|--user|--group)$/ }],
  ["time", { valued: /^-[fo]$/, plain: /^-[pv]$/ }],
  ["timeout", { valued: /^(-[ks]|--signal|--kill-after)$/, operands: 1, plain: /^-/ }],
  ["watch", { valued: /^-n$/ }],
  ["xargs", { valued: /^-[adEILnPs]$/ }],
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
    return args.every(isOption) ? { unclear: `${program} reads its commands from its input` } : {};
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

function unwrap(words: ShellWord[], { valued, operands = 0, plain }: Wrapper): InnerCommands {
  const program = programOf(words);
  // A program that is named by a path may be anything.
  let transparent = plain !== undefined && words[0]?.value === program;
  let unclear: string | undefined;
  const variables: string[] = [];
  let at = 1;
  for (let word = words[at]; word; word = words[++at]) {
    const variable = /^(\w+)=/.exec(word.value)?.[1];
    if (isOption(word)) {
      transparent &&= plain?.test(word.value) === true;
      if (program === "env" && /^(-S|--split-string)/.test(word.value)) unclear = "env splits a string into a command";
      if (valued?.test(word.value)) at++;
    } else if (variable) variables.push(variable);
    else break;
  }
  const command = words.slice(at + operands);
  transparent &&= command.length > 0 && words.slice(0, at + operands).every(({ known }) => known);
  return {
    transparent,
    unclear,
    variables,
    commands: [program === "xargs" && command[0] ? [...command, MORE_ARGUMENTS] : command],
  };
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
