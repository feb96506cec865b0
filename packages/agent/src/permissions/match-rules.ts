import { basename } from "node:path";
import picomatch from "picomatch";
import { isInside, resolveLinks, startingAt } from "../environment/paths.js";
import { matchesWildcard, type Rule } from "./rule.js";
import { isOption, operandsOf, programOf, type ShellWord } from "./shell-words.js";

type ShellRule = Extract<Rule, { kind: "shell" }>;

/** An allow rule is read narrowly: the command starts with its words, as they are written. */
export function allowsCommand(rule: ShellRule, words: ShellWord[]): boolean {
  if (rule.exact && rule.words.length !== words.length) return false;
  return rule.words.every((wanted, at) => {
    const word = words[at];
    return word?.known === true && (rule.exact ? wanted === word.value : matchesWildcard(wanted, word.value));
  });
}

/**
 * A deny rule is read widely: the program may have a path, and options may come anywhere or be run together.
 * The answer is "maybe" if it hangs on a word that is not known yet.
 */
export function deniesCommand(rule: ShellRule, words: ShellWord[]): boolean | "maybe" {
  if (rule.exact) return allowsCommand(rule, words);
  const [program = "", ...wanted] = rule.words;
  if (!matchesWildcard(basename(program), programOf(words))) return false;

  const operands = operandsOf(words);
  for (const [at, operand] of wanted.filter((word) => !/^-./.test(word)).entries()) {
    const word = operands[at];
    if (word && matchesWildcard(operand, word.value)) continue;
    return word?.known === false && "maybe";
  }
  const options = words.filter(isOption).map(({ value }) => value);
  const letters = options.filter((option) => /^-[A-Za-z]+$/.test(option)).join("");
  const isGiven = (option: string): boolean =>
    options.some((given) => matchesWildcard(option, given) || given.startsWith(`${option}=`)) ||
    (/^-[A-Za-z]+$/.test(option) && [...option].every((letter) => letters.includes(letter)));
  if (wanted.filter((word) => /^-./.test(word)).every(isGiven)) return true;
  return words.some(({ known }) => !known) && "maybe";
}

/**
 * Makes the test for a path rule, which covers a folder's contents with the folder. A bare name such as `.env` counts
 * at any depth of the workspace. `wide` ignores case, as some file systems do.
 */
export function pathMatcher(
  { pattern, exact }: { pattern: string; exact: boolean },
  { workspace, home, wide }: { workspace: string; home: string; wide: boolean },
): (realPath: string) => boolean {
  const locate = (path: string): string =>
    resolveLinks(
      startingAt(
        workspace,
        path.replace(/^~(?=\/|$)/, () => home),
      ),
    );
  if (exact) {
    const file = locate(pattern);
    return (path) => path === file;
  }
  const trimmed = pattern.replace(/(.)\/$/, "$1");
  const isBareName = !trimmed.includes("/") && !/^(~|\.\.?)$/.test(trimmed);
  const { base, glob } = picomatch.scan(isBareName ? `**/${trimmed}` : trimmed, { unescape: true });
  const folder = locate(base || ".");
  const matches = glob ? picomatch([glob, `${glob}/**`], { dot: true, nocase: wide }) : () => true;
  const fold = (path: string): string => (wide ? path.toLowerCase() : path);
  // A name that is denied is also denied where it is only a link, and outside the workspace.
  const linked = isBareName && wide ? locate(trimmed) : undefined;
  return (path) => {
    if (linked && isInside(path, linked)) return true;
    if (isInside(fold(path), fold(folder))) return matches(path.slice(folder.length).replace(/^\//, ""));
    return isBareName && wide && matches(basename(path));
  };
}
