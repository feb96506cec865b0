import { basename } from "node:path";

/** A word of a command, without its quotes. */
export interface ShellWord {
  value: string;
  /** False if it holds a variable or a substitution, so that its text is not what the program gets. */
  known: boolean;
  /** Whether it has wildcards or braces outside quotes, which bash turns into file names. */
  isPattern?: boolean;
}

/** A program and its arguments. */
export interface SimpleCommand {
  words: ShellWord[];
  /** Whether it does nothing but run another command, as `timeout` does, and so needs no rule of its own. */
  transparent: boolean;
}

const HARMLESS_VARIABLE =
  /^([a-z][a-z0-9]*|CI|DEBUG|NODE_ENV|NO_COLOR|FORCE_COLOR|TZ|LANG|LC_\w+|RUST_(LOG|BACKTRACE))$/;
const GIT_OPTIONS_WITH_VALUE = new Set(["-C", "-c", "--git-dir", "--work-tree", "--namespace"]);

/** Variables such as PATH or GIT_PAGER change what an allowed command does. These few do not. */
export function isHarmlessVariable(name: string): boolean {
  return HARMLESS_VARIABLE.test(name);
}

export function programOf(words: ShellWord[]): string {
  return basename(words[0]?.value ?? "");
}

export function isOption({ value }: ShellWord): boolean {
  return /^-./.test(value);
}

/** The arguments that are not options, such as a subcommand and file names. */
export function operandsOf(words: ShellWord[]): ShellWord[] {
  const isGit = programOf(words) === "git";
  return words.filter(
    (word, at) => at > 0 && !isOption(word) && !(isGit && GIT_OPTIONS_WITH_VALUE.has(words[at - 1]?.value ?? "")),
  );
}

/** Writes words so that a shell, and a rule, read them back the same. */
export function quoteWords(words: ShellWord[]): string {
  const quote = (text: string): string => (/^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);
  return words.map(({ value, known }) => (known ? quote(value) : value)).join(" ");
}
