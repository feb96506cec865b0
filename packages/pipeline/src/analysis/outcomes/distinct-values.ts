import type { Clause } from "../../language/conditions/condition.js";
import { evaluateCondition, parseNumber } from "../../language/conditions/evaluate-condition.js";

/** Some choices, and whether they are known to stand for all that there are. */
export interface Choices<T> {
  readonly all: readonly T[];
  readonly complete: boolean;
}

/** The `contains` tests of one key whose every combination is tried. */
const MOST_FRAGMENTS = 6;

/** One value for each way in which these tests of one key can come out. The empty value is first. */
export function distinctValues(clauses: readonly Clause[]): Choices<string> {
  const comparedBy = (...operators: string[]): string[] => [
    ...new Set(
      clauses.flatMap((clause) =>
        clause.type === "compare" && operators.includes(clause.operator) ? clause.value : [],
      ),
    ),
  ];
  const literals = comparedBy("=", "!=");
  const fragments = comparedBy("contains");
  const thresholds = comparedBy("<", "<=", ">", ">=");
  const other = textOtherThan(literals);
  const texts = combinations(fragments).flatMap((parts) => [parts.join(" "), [...parts, other].join(" ")]);
  const numbers = thresholds.length > 0 ? numbersAround([...thresholds, ...literals]) : [];

  const byResults = new Map<string, string>();
  for (const value of ["", ...literals, ...numbers, ...texts]) {
    const results = clauses.map((clause) => Number(evaluateCondition(clause, () => value))).join("");
    if (!byResults.has(results)) byResults.set(results, value);
  }
  const complete = fragments.length <= (thresholds.length > 0 ? 0 : MOST_FRAGMENTS);
  return { all: [...byResults.values()], complete };
}

export function textOtherThan(taken: readonly string[]): string {
  let text = "other";
  for (let number = 2; taken.includes(text); number++) text = `other${number}`;
  return text;
}

/** Each number, one on either side of it, and a spelling of it that is equal to it only as a number. */
function numbersAround(texts: readonly string[]): string[] {
  const numbers = [...new Set(texts.flatMap((text) => parseNumber(text) ?? []))].sort((a, b) => a - b);
  const wholeSteps = numbers.flatMap((number) => [number, number + 1, number - 1]);
  const between = numbers.slice(1).map((number, index) => (number + (numbers[index] ?? number)) / 2);
  return [...[...wholeSteps, ...between].map(String), ...numbers.map((number) => `${number}e0`)];
}

function combinations(fragments: readonly string[]): string[][] {
  if (fragments.length > MOST_FRAGMENTS) return [[], ...fragments.map((fragment) => [fragment]), [...fragments]];
  return Array.from({ length: 2 ** fragments.length }, (_, bits) => fragments.filter((_, bit) => (bits >> bit) & 1));
}
