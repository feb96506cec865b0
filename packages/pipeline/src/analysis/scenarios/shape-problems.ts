import type * as z from "zod";
import { createSuggester, didYouMean } from "../../language/text/suggest.js";
import type { KeyPath, Problem } from "./scenario.js";
import { attemptSchema, expectationSchema, scenarioSchema, scriptSchema } from "./scenario.js";

const KINDS: Readonly<Record<string, string>> = {
  string: "text in quotes",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a table",
  record: "a table",
};

/** What is wrong with a scenario whatever its pipeline: unknown keys, and values of the wrong kind. */
export function shapeProblems(issues: readonly z.core.$ZodIssue[], within: KeyPath = []): Problem[] {
  return issues.flatMap((issue) => {
    const at = [...within, ...issue.path];
    const name = `\`${String(at.findLast((key) => typeof key === "string") ?? "scenario")}\``;
    if (issue.code === "unrecognized_keys") return issue.keys.map((key) => unknownKey(at, key));
    if (issue.code === "invalid_type") return { at, message: `${name} must be ${kindsIn(issue).join()}.` };
    if (issue.code === "invalid_value") return { at, message: `${name} must be one of: ${issue.values.join(", ")}.` };
    if (issue.code === "too_small") {
      return {
        at,
        message: `${name} must ${issue.origin === "number" ? `be ${issue.minimum} or more` : "not be empty"}.`,
      };
    }
    if (issue.code !== "invalid_union") return { at, message: `${name}: ${issue.message}.` };
    const words = issue.errors.flat().find((error) => error.code === "invalid_value");
    if (words) return shapeProblems([words], at);
    // The alternative that is of the right kind is the one that was meant.
    const meant = issue.errors.find((errors) => !errors.every(isWrongKind));
    return meant
      ? shapeProblems(meant, at)
      : { at, message: `${name} must be ${[...new Set(kindsIn(issue))].join(", or ")}.` };
  });
}

function isWrongKind(issue: z.core.$ZodIssue): boolean {
  if (issue.path.length > 0) return false;
  return issue.code === "invalid_union" ? issue.errors.flat().every(isWrongKind) : issue.code === "invalid_type";
}

function kindsIn(issue: z.core.$ZodIssue): string[] {
  if (issue.code === "invalid_union") return issue.errors.flat().flatMap(kindsIn);
  return issue.code === "invalid_type" ? [KINDS[issue.expected] ?? issue.expected] : [];
}

function unknownKey(table: KeyPath, key: string): Problem {
  const tables = new Map<PropertyKey | undefined, readonly [string, object]>([
    [undefined, ["a scenario", scenarioSchema.shape]],
    ["expect", ["`expect`", expectationSchema.shape]],
    ["items", ["an item", scriptSchema.shape]],
    ["stages", ["a stage's script", attemptSchema.shape]],
  ]);
  const [what, shape] = tables.get((table[0] === "items" && table[2]) || table[0]) ?? ["an answer", { timeout: true }];
  const keys = Object.keys(shape);
  const message = `\`${key}\` is not a key of ${what}. ${didYouMean(createSuggester(keys)(key))}The keys are: ${keys.join(", ")}.`;
  return { at: [...table, key], message };
}
