import { type VariableUse, variablesRead } from "@attractor/agent/internal/shell";
import { asText, type Context } from "../../engine/context.js";
import { environmentName } from "../../language/graph/command-variables.js";
import { controlsPrograms } from "../../language/text/program-variables.js";
import { itemVariables } from "../context/item-variables.js";

/** What a command is for. A gate decides that work is done, and a hook that a model's call may go ahead. */
export type CommandRole = "tool" | "gate" | "hook";

/** What a command could be given, and what it has already. */
export interface VariableSources {
  readonly context: Context;
  /** The pipeline's variables and the run's own. */
  readonly variables: Readonly<Record<string, string>>;
  /** The environment that the command inherits. */
  readonly inherited: Readonly<Record<string, string | undefined>>;
  /** Whether the pipeline's author chose the key, as an `output_key` or in a command's status file. */
  isAuthors(key: string): boolean;
  /** A value's text with its secrets in place of their masks. */
  unmask(key: string, name: string, text: string): string;
}

/** A context value that a command names. */
export interface NamedValue {
  readonly name: string;
  readonly text: string;
  /** Why the command cannot be given it, as in "it is too large". */
  readonly problem?: string;
}

/** Linux allows a variable 128 KiB, with its name. macOS allows them all 1 MiB, with the command. */
const MAX_VALUE_BYTES = 128_000;
const MAX_TOTAL_BYTES = 768_000;

/**
 * The context values that a command names, which it gets as environment variables. A model may have written any of
 * them, so none stands in for a variable that somebody else gives or that decides how the command runs.
 */
export function namedValues(command: string, role: CommandRole, sources: VariableSources): NamedValue[] {
  const { context, variables, inherited } = sources;
  const uses = variablesRead(command, variables);
  if (uses.size === 0) return [];
  const keys = new Map([...context.keys()].map((key) => [environmentName(key), key]));
  const items = new Map(itemVariables(context).map((variable) => [variable.name, variable]));
  let total = 0;
  const named = (key: string, name: string, masked: string, use: VariableUse): NamedValue => {
    const text = sources.unmask(key, name, masked);
    total += Buffer.byteLength(text);
    return { name, text, problem: problemWith(text, use, total) };
  };
  return [...uses].flatMap(([name, use]) => {
    const item = items.get(name);
    if (item)
      return named(item.item, name, item.text, use.assigned && !use.updated ? { ...use, computed: false } : use);
    const key = context.has(name) ? name : keys.get(name);
    if (key === undefined || !/^[A-Za-z_]/.test(name) || controlsPrograms(name)) return [];
    if (Object.hasOwn(variables, name) || Object.hasOwn(inherited, name)) return [];
    if (use.assigned && !use.updated) return [];
    // Capitals, and a check's default, say that the author leaves the matter to whoever starts the run.
    const isSetting = name === name.toUpperCase() || (use.defaulted && role !== "tool");
    if ((isSetting || use.assigned) && !sources.isAuthors(key)) return [];
    return named(key, name, asText(context.get(key)), use);
  });
}

function problemWith(text: string, use: VariableUse, total: number): string | undefined {
  const bytes = Buffer.byteLength(text);
  if (bytes > MAX_VALUE_BYTES) return `its ${bytes} bytes are more than the ${MAX_VALUE_BYTES} that a variable holds`;
  if (total > MAX_TOTAL_BYTES) return `with it the named values are more than ${MAX_TOTAL_BYTES} bytes together`;
  if (text.includes("\0")) return "it has a NUL character, which no variable holds";
  if (use.computed && !/^\s*[-+]?[\d.]*\s*$/.test(text)) return "the command computes with it, and it is no number";
  return undefined;
}
