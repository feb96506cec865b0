import { findVariableReferences, type VariableReference } from "./expand-variables.js";

/** Other runners' ways of pasting a value into a command. To a shell they mean something else, or nothing. */
const FOREIGN = /^(\$\{?(context|ctx|params)\.|\{\{ *(inputs\.|goal *\}))/;

/** The name under which a shell can read a variable: `check.test` is `check_test`. */
export function environmentName(variable: string): string {
  return variable.replace(/\W/g, "_");
}

/** Where a command sets a variable of its own, in the shell or in jq, that would look like one of those. */
const OWN =
  /(?<=\b(?:for|read|read -r) |--arg\w{0,4} |\bas \$)(?:context|ctx|params)\b|(?<![\w-])(?:context|ctx|params)(?==)/g;

export function foreignReferences(command: string): VariableReference[] {
  const foreign = [...findVariableReferences(command)].filter(({ text }) => FOREIGN.test(text));
  const ownNames = new Set(foreign.length > 0 ? command.match(OWN) : []);
  return foreign.filter(({ text }) => !ownNames.has(/\w+/.exec(text)?.[0] ?? ""));
}

/**
 * Rewrites `$context.name` and the like so that the shell reads the variable from its environment. No value enters the
 * text. What is not a variable, or is in single quotes, where a shell expands nothing, is left for a lint rule.
 */
export function useEnvironment(command: string, variables: ReadonlyMap<string, string>): string {
  let rewritten = "";
  let copied = 0;
  let scanned = 0;
  let quote = "";
  for (const { text, index, candidates } of foreignReferences(command)) {
    quote = quoteAfter(command.slice(scanned, index), quote);
    scanned = index;
    const match = candidates
      .map(({ name, rest }) => ({ name: name.replace(/^context\./, ""), rest }))
      .find(({ name }) => name === "goal" || variables.has(name));
    if (!match || quote === "'") continue;
    const expansion = `\${${environmentName(match.name)}}`;
    // A command that is nothing but a variable says that the variable holds a command.
    if (text === command.trim() && !match.rest) return `eval "${expansion}"`;
    rewritten += command.slice(copied, index) + (quote ? expansion : `"${expansion}"`) + match.rest;
    copied = index + text.length;
  }
  return rewritten + command.slice(copied);
}

/** The quote that is open after some shell text, given the one that was open before it. */
function quoteAfter(text: string, before: string): string {
  let open = before;
  for (let index = 0; index < text.length; index++) {
    const character = text.charAt(index);
    if (character === "\\" && open !== "'") index++;
    else if (character === open) open = "";
    else if (!open && (character === "'" || character === '"')) open = character;
  }
  return open;
}
