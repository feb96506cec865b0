import type { PipelineNode } from "../../graph/pipeline.js";
import type { Way } from "../search.js";
import { type CheckFinding, listed, type Rule, witness } from "./rule.js";
import { markedSuccess } from "./successful-way.js";

/** An exit asks only about the gates that were visited. Gates that one path misses are reported together. */
export const gateBypassed: Rule = (evidence) => {
  const { pipeline } = evidence;
  const byPath = new Map<string, { way: Way; gates: [PipelineNode, ...PipelineNode[]] }>();
  let certain = true;
  for (const gate of pipeline.nodes.values()) {
    if (!gate.goalGate) continue;
    const found = markedSuccess(evidence, ({ gates }) => (gates.some(([id]) => id === gate.id) ? undefined : true));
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
