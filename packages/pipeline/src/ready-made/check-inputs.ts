import type { ReadyMadeInput, ReadyMadePipeline } from "./ready-made.js";

/** The variables for a run of a ready-made pipeline, and what keeps it from starting. */
export interface CheckedInputs {
  /** Those that were given, and `test` if it had to be found. */
  readonly variables: Record<string, string>;
  /** The names that are none of its inputs. */
  readonly unknown: readonly string[];
  readonly missing: readonly ReadyMadeInput[];
}

/** Holds what a user gave against a ready-made pipeline's inputs. `findTestCommand` stands in for a missing `test`. */
export function checkInputs(
  { inputs }: ReadyMadePipeline,
  given: { readonly goal?: string; readonly variables?: Readonly<Record<string, string>> },
  findTestCommand: () => string | undefined,
): CheckedInputs {
  const names = inputs.map(({ name }) => name);
  const variables = { ...given.variables };
  const test = names.includes("test") ? (variables.test ?? findTestCommand()) : undefined;
  if (test !== undefined) variables.test = test;
  const values: Record<string, string | undefined> = { ...variables, goal: given.goal ?? variables.goal };
  return {
    variables,
    unknown: Object.keys(variables).filter((name) => name !== "goal" && !names.includes(name)),
    missing: inputs.filter((input) => !(values[input.name] ?? input.default)?.trim()),
  };
}
