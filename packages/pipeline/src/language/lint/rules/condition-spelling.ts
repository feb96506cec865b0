import { clausesOf } from "../../conditions/condition.js";
import { didYouMean } from "../../text/suggest.js";
import type { LintRule } from "../lint-rule.js";
import { createSpellChecker, OUTCOMES } from "../spell-checker.js";

/** Authors may coin outcome words and context keys, so only a near miss of one of ours is reported. */
export const conditionSpelling: LintRule = {
  name: "condition_spelling",
  *apply(graph, { pipeline }) {
    const checkSpelling = createSpellChecker();
    for (const { condition, index } of pipeline.edges) {
      for (const clause of condition ? clausesOf(condition) : []) {
        const place = { severity: "warning", edge: graph.edges[index], attribute: "condition" } as const;
        const { key } = clause;
        const word = clause.type === "compare" && key === "outcome" ? clause.value : undefined;
        const { meantOutcome, meantKey } = checkSpelling(clause);
        if (meantOutcome) {
          const message = `\`${word}\` is not one of the outcomes, so only a stage that reports that very word takes this edge.`;
          yield { ...place, message, fix: `${didYouMean(meantOutcome)}They are: ${OUTCOMES.join(", ")}.`, at: word };
        } else if (meantKey) {
          const message = `\`${key}\` is empty unless a stage sets it.`;
          yield {
            ...place,
            message,
            fix: `${didYouMean(meantKey)}If not, give your key a more distinct name.`,
            at: key,
          };
        } else if (clause.type === "present" && OUTCOMES.includes(key)) {
          const message = `\`${key}\` alone tests whether a context key of that name is set.`;
          yield { ...place, message, fix: `Write outcome=${key}.`, at: key };
        }
      }
    }
  },
};
