import { domainProblem } from "../environment/domains.js";

/** A rule, read from its text. `exact` comes from a leading `=`, and turns off patterns and further arguments. */
export type Rule =
  | { kind: "tool"; text: string; name: string }
  | { kind: "shell"; text: string; words: string[]; exact: boolean }
  | { kind: "domain"; text: string; domain: string }
  | { kind: "read" | "edit"; text: string; pattern: string; exact: boolean };

const FORMS = "A rule is a tool's name, or looks like shell(git status), read(.env) or edit(docs/**).";
const WORD = /(?:[^\s'"\\]|\\.|'[^']*'|"[^"]*")+/gs;

/** Reads a rule, and throws on one that could never match, as a mistyped deny rule would protect nothing. */
export function parseRule(text: string): Rule {
  const invalid = (problem: string): TypeError => new TypeError(`The permission rule "${text}" ${problem}`);
  const [, name, equals, inner] = /^([\w*-]+)\s*(?:\((=?)(.+)\))?$/s.exec(text.trim()) ?? [];
  const kind = name?.toLowerCase();
  const argument = inner?.trim();
  const exact = equals === "=";
  if (name === undefined || argument === "") throw invalid(`is not valid. ${FORMS}`);
  if (kind === "read" || kind === "edit") return { kind, text, pattern: argument ?? "/**", exact };
  if (argument === undefined) return { kind: "tool", text, name };
  if (kind === "domain") {
    const problem = domainProblem(argument);
    if (problem) throw invalid(`is not valid. ${problem}`);
    return { kind, text, domain: argument };
  }
  if (kind !== "shell") throw invalid(`is not valid. ${FORMS}`);

  if (argument.replace(WORD, "").trim() !== "") throw invalid("has an unclosed quote.");
  if (/[;&|<>`]|\$\(/.test(argument.replace(/\\.|'[^']*'|"[^"]*"/gs, ""))) {
    throw invalid(
      "holds more than one command. Each part of a command line is judged alone, so write a rule for each.",
    );
  }
  const words = (argument.match(WORD) ?? []).map((word) => word.replace(/\\(.)|'([^']*)'|"([^"]*)"/gs, "$1$2$3"));
  // Further arguments are implied, but people like to write them out.
  if (!exact && words.length > 1 && words.at(-1) === "*") words.pop();
  return { kind, text, words, exact };
}

/** What is wrong with a permission rule, if anything is. */
export function ruleProblem(text: string): string | undefined {
  try {
    parseRule(text);
    return undefined;
  } catch (error) {
    if (error instanceof TypeError) return error.message;
    throw error;
  }
}

/** Compares a word with a pattern in which `*` stands for anything. */
export function matchesWildcard(pattern: string, word: string): boolean {
  if (!pattern.includes("*")) return pattern === word;
  const parts = pattern.split("*").map((part) => part.replace(/[^\w]/g, "\\$&"));
  return new RegExp(`^${parts.join(".*")}$`, "s").test(word);
}
