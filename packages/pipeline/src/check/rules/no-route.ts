import { nodeOf } from "../../engine/routes.js";
import { type CheckFinding, type Rule, witness } from "./rule.js";

/** Finds the nodes at which a run, or a branch, ends as failed though no stage has failed. */
export const noRoute: Rule = ({ pipeline, real, possible }) => {
  const findings = new Map<string, CheckFinding>();
  for (const way of real) {
    for (const { node: id, stuck } of way.arc.move.acts) {
      if (stuck === undefined || findings.has(id)) continue;
      const { edges, position } = nodeOf(pipeline, id);
      const fix =
        edges.length === 0
          ? "Add an edge that leads on."
          : `Add an edge out of ${id} that has no condition, for all other cases.`;
      const message = `${stuck.replace("\n  ", " ").replaceAll("\n  ", "; ")}.`;
      findings.set(id, { rule: "no_route", message, fix, ...position, ...witness(pipeline, way) });
    }
  }
  const certain = [...possible].every(({ acts }) => acts.every(({ node, stuck }) => !stuck || findings.has(node)));
  return { findings: [...findings.values()], certain };
};
