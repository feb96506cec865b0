import { dialects, normalizeContextKey } from "../text/dialects.js";
import { own } from "../text/own.js";

/** `$name.with.dots`, `${name}` or `{{ name }}`. A doubled `$` is an escape, and `${{ name }}` is GitHub's. */
const REFERENCE =
  /(\$?)\$(?:([A-Za-z_][\p{L}\p{N}_]*(?:\.[\p{L}\p{N}_]+){0,15})|\{([A-Za-z_][^\s{}$]{0,200})\})|(?<!\$)\{\{ *([A-Za-z_][\w.]{0,200}) *\}\}/gu;

const PREFIXES = { ...dialects.variablePrefixes, context: "context.", response: "response." };

/** A place where a text may name a variable. */
export interface VariableReference {
  readonly text: string;
  readonly index: number;
  /** What it may name, longest first: `$file.md` is the variable `file.md`, or else `file` and then ".md". */
  readonly candidates: readonly { readonly name: string; readonly rest: string }[];
  readonly escaped: boolean;
}

/**
 * Replaces `$name`, `${name}`, `$context.a.b` and `$response.node` with what `lookup` gives for `name`, `context.a.b`
 * and `response.node`. Values are not searched again, an unknown name stays as typed, and `$$name` is `$name`.
 */
export function expandVariables(text: string, lookup: (name: string) => string | undefined): string {
  let expanded = "";
  let copied = 0;
  for (const reference of findVariableReferences(text)) {
    for (const { name, rest } of reference.candidates) {
      const value = lookup(name);
      if (value === undefined) continue;
      expanded += text.slice(copied, reference.index) + (reference.escaped ? reference.text.slice(1) : value + rest);
      copied = reference.index + reference.text.length;
      break;
    }
  }
  return expanded + text.slice(copied);
}

export function* findVariableReferences(text: string): Generator<VariableReference> {
  if (!text.includes("$") && !text.includes("{{")) return;
  for (const match of text.matchAll(REFERENCE)) {
    const [whole, escapeMark, bare, braced, templated] = match;
    const written = bare ?? braced ?? templated ?? "";
    const ends = bare ? Array.from(`${bare}.`.matchAll(/\./g), ({ index }) => index).reverse() : [written.length];
    const candidates = ends.map((end) => ({ name: normalizeName(written.slice(0, end)), rest: written.slice(end) }));
    // After any variable of exactly that name.
    const goal = candidates.find(({ name }) => name !== "goal" && name.toLowerCase() === "goal");
    if (goal) candidates.push({ ...goal, name: "goal" });
    yield { text: whole, index: match.index, candidates, escaped: escapeMark === "$" };
  }
}

function normalizeName(name: string): string {
  const dot = name.indexOf(".");
  const prefix = dot === -1 ? undefined : own(PREFIXES, name.slice(0, dot).toLowerCase());
  const ours = prefix === undefined ? name : prefix + name.slice(dot + 1);
  return ours.startsWith("context.") ? `context.${normalizeContextKey(ours)}` : ours;
}
