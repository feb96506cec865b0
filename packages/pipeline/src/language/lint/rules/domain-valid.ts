import { domainProblem } from "@attractor/agent/internal";
import type { LintRule } from "../lint-rule.js";

export const domainValid: LintRule = {
  name: "domain_valid",
  *apply(_graph, { stages }) {
    const checked = new Set<string>();
    for (const { node, stage } of stages) {
      for (const entry of stage.opening.allowDomains) {
        const problem = checked.has(entry) ? undefined : domainProblem(entry);
        checked.add(entry);
        if (!problem) continue;
        const fix = "Until it is mended, this entry allows nothing.";
        yield { severity: "warning", message: problem, fix, node, attribute: "allow_domains", at: entry };
      }
    }
  },
};
