import { own } from "../../language/text/own.js";
import { createSuggester, didYouMean } from "../../language/text/suggest.js";
import type { Prompts } from "../../record/options.js";
import { type Placeholders, texts } from "./shipped.generated.js";

/** The prompts that a run uses unless it is given others. */
export const shippedPrompts: Prompts = texts;

/** `{{name}}`. After a backslash it is text. */
const PLACEHOLDER = /(\\?)\{\{ *([A-Za-z_][\w .-]{0,60}?) *\}\}/g;
const SMALL = ".small";

export interface Rendering {
  /** Those that replace shipped ones. */
  readonly prompts: Prompts | undefined;
  /** Whether the constraints for a small model are added. */
  readonly small: boolean;
}

/** A prompt with its placeholders filled in. Values are not searched for placeholders. */
export function renderPrompt<Name extends keyof Placeholders>(
  name: Name,
  values: Readonly<Record<Placeholders[Name], string>>,
  { prompts, small }: Rendering,
): string {
  return (small ? [name, name + SMALL] : [name])
    .map((part) => (own(prompts, part) ?? own(shippedPrompts, part) ?? "").trim())
    .filter(Boolean)
    .join("\n\n")
    .replace(PLACEHOLDER, (whole, escaped, key) => (escaped ? whole.slice(1) : (own<string>(values, key) ?? whole)));
}

/** What keeps a text from replacing the shipped prompt of this name, in a sentence or two for each fault. */
export function promptProblems(name: string, text: string): string[] {
  const names = Object.keys(shippedPrompts);
  if (!names.includes(name)) {
    const suggestion = didYouMean(createSuggester(names)(name));
    return [`There is no prompt named "${name}". ${suggestion}The prompts are: ${names.join(", ")}.`];
  }
  const isAddition = name.endsWith(SMALL);
  const known = placeholdersIn(own(shippedPrompts, isAddition ? name.slice(0, -SMALL.length) : name) ?? "");
  const used = placeholdersIn(text);
  const unknown = used.filter((key) => !known.includes(key));
  const suggest = createSuggester(known);
  if (unknown.length > 0) {
    const choices = `The ${name} prompt has ${braced(known) || "none"}. To write the braces themselves, put \\ before them.`;
    return unknown.map((key) => `{{${key}}} is no placeholder. ${didYouMean(suggest(key))}${choices}`);
  }
  const missing = isAddition ? [] : known.filter((key) => !used.includes(key));
  return missing.length > 0 ? [`The ${name} prompt lacks ${braced(missing)}, which its model needs to see.`] : [];
}

function placeholdersIn(text: string): string[] {
  return [...new Set([...text.matchAll(PLACEHOLDER)].flatMap(([, escaped, key = ""]) => (escaped ? [] : key)))];
}

function braced(keys: readonly string[]): string {
  return keys.map((key) => `{{${key}}}`).join(", ");
}
