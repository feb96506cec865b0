import type { JsonSchema } from "@attractor/llm";
import type { Condition } from "../conditions/condition.js";
import { parseNumber } from "../conditions/evaluate-condition.js";
import { parseCondition } from "../conditions/parse-condition.js";
import { dialects, normalizeContextKey, translate } from "../text/dialects.js";
import { parseDuration } from "../text/duration.js";
import type { Parsed } from "../text/run-parser.js";
import { createSuggester, didYouMean } from "../text/suggest.js";
import { useEnvironment } from "./command-variables.js";
import { findVariableReferences } from "./expand-variables.js";
import type { RuleFinding } from "./finding.js";
import { parseJsonSchema } from "./parse-json-schema.js";

/** An attribute that is written and is not blank, with what is needed to read it. */
export interface Written {
  readonly name: string;
  readonly value: string;
  readonly variables: ReadonlyMap<string, string>;
  /** By their text, since a block of defaults gives many elements the same one. */
  readonly conditions: Map<string, Parsed<Condition>>;
  readonly commands: Map<string, string>;
  /** Fills in the pipeline's variables. */
  expand(text: string): string;
  report(finding: Omit<RuleFinding, "attribute">): void;
}

/** Reads a value. One that comes to nothing is unset; one that is wrong is also reported. */
export type AttributeType<T> = (written: Written) => T | undefined;

/** Exactly as written, for text whose variables are expanded when the stage runs. */
export const verbatim: AttributeType<string> = ({ value }) => value;

/** A name or a path in which no variable is expanded. */
export const literal: AttributeType<string> = ({ value }) => value.trim();

export const text: AttributeType<string> = ({ value, expand }) => expand(value).trim() || undefined;

export const command: AttributeType<string> = ({ value, variables, commands }) => {
  const rewritten = commands.get(value) ?? useEnvironment(value, variables);
  commands.set(value, rewritten);
  return rewritten;
};

/** A key or a variable by name, with or without the `$` and the `context.` that a prompt would put before it. */
export const contextKey: AttributeType<string> = ({ value }) =>
  normalizeContextKey(value.trim().replace(/^\$\{(.*)\}$|^\$/, "$1"));

/** A name that a prompt, a condition and a shell can all read. */
export const variableName: AttributeType<string> = ({ name, value, report }) => {
  const written = value.trim().replace(/^\$/, "");
  if (/^[A-Za-z_]\w*$/.test(written)) return written;
  const message = `${name} must be a name of letters, digits and underscores, and "${value.slice(0, 60)}" is not.`;
  report({ rule: "attribute_value", severity: "unrunnable", message, fix: `Write one such as ${name}=file.` });
  return undefined;
};

/** Items between commas or line ends. A comma in braces belongs to a glob, as in `*.{js,ts}`. */
export const list: AttributeType<readonly string[]> = (written) =>
  text(written)
    ?.match(/(?:\{[^{}]*\}|[^,\n])+/g)
    ?.flatMap((item) => item.trim() || []);

export const boolean = scalar("true or false", parseBoolean);

export const number = scalar("a number", parseNumber);

export const duration = scalar("a duration, such as 90s, 15m or 2h", parseDuration);

export const dollars = scalar("an amount of US dollars, such as 2.50", (value) => {
  const amount = parseNumber(value.replace(/^\$|usd$/i, ""));
  return amount !== undefined && amount >= 0 && Number.isFinite(amount) ? amount : undefined;
});

export function count(least: number): AttributeType<number> {
  return scalar(`a whole number, ${least} or more`, (value) => {
    const whole = parseNumber(value.replace(/[_,](?=\d{3}(?!\d))/g, ""));
    return whole !== undefined && Number.isSafeInteger(whole) && whole >= least ? whole : undefined;
  });
}

/** A number, or a switch that leaves the number to the run's settings. */
export function switchOr(expected: string, accepts: (value: number) => boolean): AttributeType<number | boolean> {
  return scalar(`true, false or ${expected}`, (value) => {
    const parsed = parseNumber(value);
    return parsed !== undefined && accepts(parsed) ? parsed : parseBoolean(value);
  });
}

export function word<const Word extends string>(words: readonly Word[]): AttributeType<Word> {
  return mapped(text, (value, written) => {
    const ours = translate(dialects.words, value.replace(/[\s-]+/g, "_"));
    const found = words.find((candidate) => candidate === ours);
    if (!found) written.report({ rule: "attribute_value", severity: "unrunnable", ...noneOf(words, written, value) });
    return found;
  });
}

export function listOf<T>(item: AttributeType<T>): AttributeType<readonly T[]> {
  return mapped(list, (items, written) => {
    const read = items.flatMap((value) => item({ ...written, value }) ?? []);
    return read.length > 0 ? read : undefined;
  });
}

export const fidelities = ["full", "compact", "truncate", "summary:low", "summary:medium", "summary:high"] as const;

/** How much of the run so far an LLM stage is shown. */
export type Fidelity = (typeof fidelities)[number];

export const fidelity: AttributeType<Fidelity> = mapped(text, (value, written) => {
  const ours = value.toLowerCase().replace(/[\s:_-]+/, ":");
  const found = fidelities.find((candidate) => candidate === ours);
  if (!found) written.report({ rule: "fidelity_valid", severity: "warning", ...noneOf(fidelities, written, value) });
  return found;
});

/** Other runners name a kind of sandbox here. That leaves ours on. */
export const sandboxOff: AttributeType<boolean> = mapped(text, (value, written) => {
  const isOn = parseBoolean(value);
  if (isOn === undefined)
    written.report({ rule: "attribute_value", severity: "warning", ...noneOf(["on", "off"], written, value) });
  return isOn === false;
});

export const condition: AttributeType<Condition> = ({ value, conditions, expand, report }) => {
  const parsed = conditions.get(value) ?? parseCondition(value, expand);
  conditions.set(value, parsed);
  if (parsed.ok) return parsed.value;
  const { message, fix } = parsed.error;
  report({ rule: "condition_syntax", severity: "error", message: `This condition cannot be read: ${message}.`, fix });
  // Never true, so that other rules do not take the edge for a plain one.
  return { type: "or", operands: [] };
};

export const jsonSchema: AttributeType<JsonSchema> = ({ name, value, report }) => {
  // An `@file` that could not be read has a rule of its own.
  if (/^@\S+$/.test(value.trim())) return undefined;
  const { schema, problem } = parseJsonSchema(value);
  const fix = 'Write a JSON Schema, with \\" for each quote, or put it in a file and write "@schema.json".';
  if (problem !== undefined)
    report({ rule: "attribute_value", severity: "error", message: `${name} ${problem}.`, fix });
  return schema;
};

/** Something that work must pass, and of which something must be left once its variables are filled in. */
export function check<T>(type: AttributeType<T>): AttributeType<T> {
  return (written) => {
    const { name, value, expand, report } = written;
    const [variable] = findVariableReferences(value);
    if (variable && !/[^\s,"']/.test(expand(value))) {
      const message = `${name} comes to nothing, so it would pass any work.`;
      const fix = `Give ${variable.text} a value with --var, or remove ${name}.`;
      report({ rule: "attribute_value", severity: "unrunnable", message, fix });
    }
    return type(written);
  };
}

/** For a limit that other runners lift with a zero, or a switch that is as good as unset when it is off. */
export function unlessOff<T>(type: AttributeType<T>): AttributeType<Exclude<T, false>> {
  return mapped(type, (value) => (isOn(value) ? value : undefined));
}

export function mapped<T, U>(
  type: AttributeType<T>,
  convert: (value: T, written: Written) => U | undefined,
): AttributeType<U> {
  return (written) => {
    const value = type(written);
    return value === undefined ? undefined : convert(value, written);
  };
}

export function parseBoolean(value: string): boolean | undefined {
  if (/^(true|yes|on|1)$/i.test(value)) return true;
  return /^(false|no|off|0)$/i.test(value) ? false : undefined;
}

function isOn<T>(value: T): value is Exclude<T, false> {
  return Boolean(value);
}

function scalar<T>(expected: string, parse: (value: string) => T | undefined): AttributeType<T> {
  return mapped(text, (value, { name, report }) => {
    const parsed = parse(value);
    if (parsed !== undefined) return parsed;
    const [variable] = findVariableReferences(value);
    report({
      rule: "attribute_value",
      severity: variable ? "unrunnable" : "error",
      message: `${name} must be ${expected}, and "${value.slice(0, 60)}" is not.`,
      fix: variable ? `Give ${variable.text} with --var.` : `Set ${name} to ${expected}.`,
    });
    return undefined;
  });
}

function noneOf(words: readonly string[], { name }: Written, value: string): { message: string; fix: string } {
  return {
    message: `${name} cannot be "${value.slice(0, 60)}".`,
    fix: `${didYouMean(createSuggester(words)(value))}Use one of: ${words.join(", ")}.`,
  };
}
