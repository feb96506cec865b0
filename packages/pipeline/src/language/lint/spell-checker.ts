import type { Clause } from "../conditions/condition.js";
import { createSuggester } from "../text/suggest.js";

export const OUTCOMES = ["success", "partial_success", "fail", "retry", "skipped"];
const KEYS = ["outcome", "preferred_label", "tool.output", "tool.stderr", "tool.exit_code"];

/** Makes a function that finds the outcome or the key of ours that a clause was probably meant to test. */
export function createSpellChecker(): (clause: Clause) => { meantOutcome?: string; meantKey?: string } {
  const suggestOutcome = createSuggester([...OUTCOMES, "succeeded", "failed"]);
  const suggestKey = createSuggester(KEYS);
  return (clause) => {
    const word = clause.type === "compare" && clause.key === "outcome" ? clause.value : undefined;
    return {
      meantOutcome: word && !OUTCOMES.includes(word) ? suggestOutcome(word) : undefined,
      meantKey: KEYS.includes(clause.key) ? undefined : suggestKey(clause.key),
    };
  };
}
