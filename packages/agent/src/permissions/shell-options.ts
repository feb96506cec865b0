import { isOption, type ShellWord } from "./shell-words.js";

/** Which of a program's options take a value. Without knowing that, a value would be taken for an operand. */
export interface OptionSyntax {
  /** The letters whose value is the rest of the word, or else the next word. */
  letters?: string;
  /** The letters whose value, if there is one, is the rest of the word. */
  attached?: string;
  /** The long options whose value follows `=`, or is the next word. Any beginning of one stands for it. */
  names?: string[];
}

/** An option that takes a value, by its letter or its whole name. */
interface ValuedOption {
  name: string;
  value: ShellWord | undefined;
  /** How many words it takes up. */
  length: 1 | 2;
}

/** Reads an option as getopt does. There is no result if it takes no value. */
export function valuedOption(
  word: ShellWord,
  next: ShellWord | undefined,
  { letters = "", attached = "", names = [] }: OptionSyntax,
): ValuedOption | undefined {
  const within = (name: string, value: string): ValuedOption => ({ name, value: { ...word, value }, length: 1 });
  if (word.value.startsWith("--")) {
    const [, given, value] = /^--([^=]+)(?:=(.*))?$/s.exec(word.value) ?? [];
    const name = given && names.find((whole) => whole.startsWith(given));
    if (!name) return undefined;
    return value === undefined ? { name, value: next, length: 2 } : within(name, value);
  }
  const [, ...bundle] = word.value;
  const at = bundle.findIndex((letter) => (letters + attached).includes(letter));
  const name = bundle[at];
  if (name === undefined) return undefined;
  const rest = bundle.slice(at + 1).join("");
  return rest || attached.includes(name) ? within(name, rest) : { name, value: next, length: 2 };
}

/** Reads the arguments of a program whose options may stand anywhere before `--`. */
export function readArguments(
  words: ShellWord[],
  syntax: OptionSyntax,
): { operands: ShellWord[]; optionValue(...names: string[]): ShellWord | undefined } {
  const operands: ShellWord[] = [];
  const options: ValuedOption[] = [];
  let at = 1;
  for (let word = words[at]; word && word.value !== "--"; word = words[at]) {
    const option = isOption(word) ? valuedOption(word, words[at + 1], syntax) : undefined;
    if (option) options.push(option);
    else if (!isOption(word)) operands.push(word);
    at += option?.length ?? 1;
  }
  return {
    operands: operands.concat(words.slice(at + 1)),
    optionValue: (...names) => options.find(({ name }) => names.includes(name))?.value,
  };
}
