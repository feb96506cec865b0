import { type Remainder, settle } from "../../language/conditions/evaluate-condition.js";
import { type Choices, distinctValues } from "./distinct-values.js";
import { ownersOf, type Readers, testsOf } from "./key-flow.js";

/** A value for each of some context keys. */
export type Assignment = Readonly<Record<string, string>>;

interface Candidate {
  readonly values: Assignment;
  readonly remainders: readonly Remainder[];
}

const MOST_ASSIGNMENTS = 1024;

/**
 * One assignment for each way in which the readers' conditions can come out, those that set fewest keys first. Keys
 * are added one by one, and assignments that leave the same to be decided are merged, so twenty keys in one conjunction
 * give two assignments and not a million.
 */
export function distinctAssignments(readers: Readers): Choices<Assignment> {
  const conditions = [...new Set([...readers.values()].flatMap((set) => [...set]))];
  let candidates: Candidate[] = [{ values: {}, remainders: conditions }];
  let complete = true;
  for (const key of readers.keys()) {
    const values = valuesOf(readers, key);
    const merged = new Map<string, Candidate>();
    const extended = candidates.flatMap((candidate) => values.all.map((value) => extend(candidate, key, value)));
    for (const candidate of extended.sort((a, b) => keysSet(a) - keysSet(b))) {
      const identity = identityOf(candidate);
      if (!merged.has(identity)) merged.set(identity, candidate);
    }
    complete &&= values.complete && merged.size <= MOST_ASSIGNMENTS;
    candidates = [...merged.values()].slice(0, MOST_ASSIGNMENTS);
  }
  return { all: candidates.map(({ values }) => values), complete };
}

/** One value of a key for each way in which its readers' tests of it can come out. */
export function valuesOf(readers: Readers, key: string): Choices<string> {
  return distinctValues(testsOf(readers, key));
}

function extend({ values, remainders }: Candidate, key: string, value: string): Candidate {
  return { values: { ...values, [key]: value }, remainders: remainders.map((rest) => settle(rest, key, value)) };
}

/** A key that only one type of node sets may outlive the others, so its values are never merged. */
function identityOf({ values, remainders }: Candidate): string {
  return JSON.stringify([remainders, Object.entries(values).filter(([key]) => ownersOf(key))]);
}

function keysSet({ values }: Candidate): number {
  return Object.values(values).filter(Boolean).length;
}
