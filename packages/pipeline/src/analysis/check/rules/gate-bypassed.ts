import { isFailure } from "../../../engine/outcome.js";
import { fansAround } from "../../../language/graph/for-each.js";
import type { PipelineNode } from "../../../language/graph/pipeline.js";
import type { Move, StageEnd } from "../space/move.js";
import { search, type Way } from "../space/search.js";
import { type CheckFinding, type Evidence, listed, type Rule, witness } from "./rule.js";
import { markedSuccess } from "./successful-way.js";

/**
 * An exit asks only about the gates that were visited. Gates that one path misses are reported together. A gate that
 * only a failure leads to is a remedy, which a run may well not need: missing it counts only if no gate at all is met.
 * A gate of items is not missed by a list that has none.
 */
export const gateBypassed: Rule = (evidence) => {
  const { pipeline } = evidence;
  const byPath = new Map<string, { way: Way; gates: [PipelineNode, ...PipelineNode[]] }>();
  const untroubled = nodesReachedWithoutTrouble(evidence);
  let certain = true;
  for (const gate of pipeline.nodes.values()) {
    if (!gate.goalGate) continue;
    const isRemedy = !untroubled.has(gate.id);
    const fans = fansAround(pipeline, gate.id).map(({ id }) => id);
    const settles = ({ node, items }: StageEnd): boolean => node === gate.id || (items === 0 && fans.includes(node));
    const found = markedSuccess(evidence, ({ gates, stages }) =>
      gates.some(([id]) => id === gate.id || isRemedy) || (fans.length > 0 && stages.some(settles)) ? undefined : true,
    );
    certain &&= found.certain;
    if (!found.way) continue;
    const path = witness(pipeline, found.way).path.join("\n");
    if (!byPath.get(path)?.gates.push(gate)) byPath.set(path, { way: found.way, gates: [gate] });
  }
  const findings = [...byPath.values()].map(({ way, gates }): CheckFinding => {
    const names = `goal gate${gates.length > 1 ? "s" : ""} ${listed(gates.map(({ id }) => id))}`;
    return {
      rule: "gate_bypassed",
      message: `The run can succeed without visiting the ${names}.`,
      fix: "Lead this path through the gate, or make it end in a failure.",
      ...gates[0].position,
      ...witness(pipeline, way),
    };
  });
  return { findings, certain };
};

function nodesReachedWithoutTrouble({ space }: Evidence): Set<string> {
  const isTrouble = ({ stages, turnedBack }: Move): boolean =>
    turnedBack !== undefined || stages.some(({ status = "success" }) => isFailure(status));
  const ways = search(space.openings, { mark: (move) => (isTrouble(move) ? undefined : 0) });
  return new Set([...ways].flatMap(({ arc }) => arc.move.path));
}
