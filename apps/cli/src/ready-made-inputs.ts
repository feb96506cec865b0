import { findTestCommand } from "@attractor/config";
import type { ReadyMadeInput, ReadyMadePipeline } from "@attractor/pipeline";
import { formatTable } from "@attractor/tui/text";
import { printError } from "./terminal/print.js";
import { UsageError } from "./usage-error.js";

interface Given {
  readonly goal?: string;
  readonly var?: Record<string, string>;
  readonly cwd?: string;
}

/** The variables for a run of a ready-made pipeline. It finds the test command, and refuses an unknown or missing input. */
export function readyMadeVariables({ name, inputs }: ReadyMadePipeline, given: Given): Record<string, string> {
  const variables = { ...given.var };
  const names = inputs.map((input) => input.name);
  const unknown = Object.keys(variables).find((variable) => variable !== "goal" && !names.includes(variable));
  if (unknown !== undefined) throw new UsageError(`${name} has no input "${unknown}". It has:\n${inputLines(inputs)}`);

  const test = names.includes("test") && variables.test === undefined ? findTestCommand(given.cwd ?? ".") : undefined;
  if (test !== undefined) {
    variables.test = test;
    printError(`The tests are run with \`${test}\`. To name another command, give --var test=COMMAND.`);
  }
  const values: Record<string, string | undefined> = { ...variables, goal: given.goal ?? variables.goal };
  const missing = inputs.filter((input) => !(values[input.name] ?? input.default)?.trim());
  if (missing.length > 0) throw new UsageError(`${name} needs a value for:\n${inputLines(missing)}`);
  return variables;
}

/** Each input as its flag, with its meaning and its default. */
export function inputLines(inputs: readonly ReadyMadeInput[]): string {
  const rows = inputs.map(({ name, description, default: usual }) => [
    name === "goal" ? "  --goal TEXT" : `  --var ${name}=...`,
    `${description} (${usual === undefined ? "required" : `default: ${usual}`})`,
  ]);
  return formatTable(rows).join("\n");
}
