import { isOption, operandsOf, programOf, type ShellWord } from "./shell-words.js";

const WRITES_EVERY_OPERAND = new Set([
  "chmod",
  "chown",
  "mkdir",
  "mv",
  "rm",
  "rmdir",
  "tee",
  "touch",
  "truncate",
  "unlink",
]);
const WRITES_LAST_OPERAND = new Set(["cp", "install", "ln", "rsync"]);

/** The files that a well-known program is told to change. Only a sandbox can know about the rest. */
export function filesWrittenBy(words: ShellWord[]): ShellWord[] {
  const program = programOf(words);
  const operands = operandsOf(words);
  if (WRITES_EVERY_OPERAND.has(program)) return operands;
  if (WRITES_LAST_OPERAND.has(program)) return operands.slice(-1);
  if (program === "dd") {
    return operands.flatMap((word) => (word.value.startsWith("of=") ? [{ ...word, value: word.value.slice(3) }] : []));
  }
  const editsInPlace =
    ["sed", "perl"].includes(program) && words.some(({ value }) => /^(-[a-zE]*i|--in-place)/.test(value));
  return editsInPlace ? operands.slice(1) : [];
}

/** Whether a git command is one whose purpose is to change git's configuration. */
export function changesGitSettings(words: ShellWord[]): boolean {
  if (programOf(words) !== "git") return false;
  const [subcommand, ...rest] = operandsOf(words).map(({ value }) => value);
  const hasOption = (pattern: RegExp): boolean => words.some((word) => isOption(word) && pattern.test(word.value));
  if (subcommand === "remote") return /^(add|remove|rm|rename|set-url|set-branches)$/.test(rest[0] ?? "");
  if (subcommand !== "config" || hasOption(/^(--get|--list$|-l$)/) || /^(get|list)$/.test(rest[0] ?? "")) return false;
  return rest.length > 1 || rest[0] === "edit" || hasOption(/^(--unset|--remove-section|--edit|-e$)/);
}
