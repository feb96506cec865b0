import type { Condition } from "../conditions/condition.js";
import { parseNumber } from "../conditions/evaluate-condition.js";
import { parseCondition } from "../conditions/parse-condition.js";
import type { LintFinding, RuleFinding } from "../lint/lint-rule.js";
import { createSuggester, didYouMean } from "../lint/suggest.js";
import { useEnvironment } from "./command-variables.js";
import { dialects, translate } from "./dialects.js";
import { parseDuration } from "./duration.js";
import { expandVariables, findVariableReferences } from "./expand-variables.js";
import type { GraphElement } from "./graph.js";
import type { Fidelity } from "./pipeline.js";
import type { Parsed } from "./run-parser.js";
import { lookUpVariable } from "./variables.js";

const FIDELITIES = ["full", "truncate", "compact", "summary:low", "summary:medium", "summary:high"] as const;

/** What the readers of one graph share. */
export interface Reading {
  readonly variables: ReadonlyMap<string, string>;
  readonly findings: RuleFinding[];
  /** By their text, since a block of defaults gives many elements the same one. */
  readonly conditions: Map<string, Parsed<Condition>>;
  readonly commands: Map<string, string>;
}

/** Reads one element's attributes as typed values. One that is empty is unset; one that is wrong is also reported. */
export class AttributeReader {
  constructor(
    private readonly element: GraphElement,
    private readonly subject: Pick<LintFinding, "node" | "edge">,
    private readonly reading: Reading,
  ) {}

  /** Exactly as written, for text whose variables are expanded when the stage runs. */
  verbatim(name: string): string | undefined {
    const value = this.element.attributes[name];
    return value?.trim() ? value : undefined;
  }

  command(name: string): string | undefined {
    const command = this.verbatim(name);
    if (command === undefined) return undefined;
    const rewritten = this.reading.commands.get(command) ?? useEnvironment(command, this.reading.variables);
    this.reading.commands.set(command, rewritten);
    return rewritten;
  }

  text(name: string): string | undefined {
    const value = this.element.attributes[name];
    return (value && this.#expand(value).trim()) || undefined;
  }

  /** Items between commas or line ends. A comma in braces belongs to a glob, as in `*.{js,ts}`. */
  list(name: string): string[] {
    const items = this.text(name)?.match(/(?:\{[^{}]*\}|[^,\n])+/g) ?? [];
    return items.map((item) => item.trim()).filter(Boolean);
  }

  boolean(name: string): boolean | undefined {
    return this.#read(name, "true or false", parseBoolean);
  }

  /** A number, or a switch that leaves the number to the run's settings. */
  switchOr(name: string, expected: string, parse: (text: string) => number | undefined): number | boolean | undefined {
    return this.#read(name, `true, false or ${expected}`, (text) => parse(text) ?? parseBoolean(text));
  }

  number(name: string): number | undefined {
    return this.#read(name, "a number", parseNumber);
  }

  count(name: string, least: number): number | undefined {
    return this.#read(name, `a whole number, ${least} or more`, (text) => {
      const count = parseNumber(text.replace(/[_,](?=\d{3}(?!\d))/g, ""));
      return count !== undefined && Number.isSafeInteger(count) && count >= least ? count : undefined;
    });
  }

  dollars(name: string): number | undefined {
    return this.#read(name, "an amount of US dollars, such as 2.50", (text) => {
      const amount = parseNumber(text.replace(/^\$|usd$/i, ""));
      return amount !== undefined && amount >= 0 && Number.isFinite(amount) ? amount : undefined;
    });
  }

  duration(name: string): number | undefined {
    return this.#read(name, "a duration, such as 90s, 15m or 2h", parseDuration);
  }

  word<const Word extends string>(name: string, words: readonly Word[], text = this.text(name)): Word | undefined {
    if (text === undefined) return undefined;
    const ours = translate(dialects.words, text.replace(/[\s-]+/g, "_"));
    const word = words.find((candidate) => candidate === ours);
    if (!word) this.#reportWord("attribute_value", "unrunnable", name, text, words);
    return word;
  }

  fidelity(name: string): Fidelity | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const ours = text.toLowerCase().replace(/[\s:_-]+/, ":");
    const fidelity = FIDELITIES.find((candidate) => candidate === ours);
    if (!fidelity) this.#reportWord("fidelity_valid", "warning", name, text, FIDELITIES);
    return fidelity;
  }

  condition(name: string): Condition | undefined {
    const text = this.verbatim(name);
    if (text === undefined) return undefined;
    const parsed = this.reading.conditions.get(text) ?? parseCondition(text, (value) => this.#expand(value));
    this.reading.conditions.set(text, parsed);
    if (parsed.ok) return parsed.value;
    const { message, fix } = parsed.error;
    this.#report("condition_syntax", "error", name, `This condition cannot be read: ${message}.`, fix);
    // Never true, so that other rules do not take the edge for a plain one.
    return { type: "or", operands: [] };
  }

  /** Reports a value that the caller could not read. */
  reject(name: string, message: string, fix: string): void {
    this.#report("attribute_value", "error", name, message, fix);
  }

  /** Reports a value that is written, but of which nothing is left once its variables are filled in. */
  rejectIfEmptied(name: string, consequence: string): void {
    const written = this.verbatim(name) ?? "";
    const [variable] = findVariableReferences(written);
    if (!variable || /[^\s,"']/.test(this.#expand(written))) return;
    const fix = `Give ${variable.text} a value with --var, or remove ${name}.`;
    this.#report("attribute_value", "unrunnable", name, `${name} comes to nothing, so ${consequence}.`, fix);
  }

  #expand(text: string): string {
    return expandVariables(text, (name) => lookUpVariable(this.reading.variables, name));
  }

  #read<T>(name: string, expected: string, parse: (text: string) => T | undefined): T | undefined {
    const text = this.text(name);
    const value = text === undefined ? undefined : parse(text);
    if (text === undefined || value !== undefined) return value;
    const [variable] = findVariableReferences(text);
    const message = `${name} must be ${expected}, and "${text.slice(0, 60)}" is not.`;
    if (variable) this.#report("attribute_value", "unrunnable", name, message, `Give ${variable.text} with --var.`);
    else this.#report("attribute_value", "error", name, message, `Set ${name} to ${expected}.`);
    return undefined;
  }

  #reportWord(
    rule: string,
    severity: LintFinding["severity"],
    name: string,
    text: string,
    words: readonly string[],
  ): void {
    const fix = `${didYouMean(createSuggester(words)(text))}Use one of: ${words.join(", ")}.`;
    this.#report(rule, severity, name, `${name} cannot be "${text.slice(0, 60)}".`, fix);
  }

  #report(rule: string, severity: LintFinding["severity"], attribute: string, message: string, fix: string): void {
    this.reading.findings.push({ rule, severity, message, fix, attribute, ...this.subject });
  }
}

function parseBoolean(text: string): boolean | undefined {
  if (/^(true|yes|on|1)$/i.test(text)) return true;
  return /^(false|no|off|0)$/i.test(text) ? false : undefined;
}
