import { isFailure, type Outcome } from "../../engine/outcome.js";
import { parseNumber } from "../../language/conditions/evaluate-condition.js";
import type { PipelineNode } from "../../language/graph/pipeline.js";
import { CONFIDENCE_KEY, STATUS_KEY, verificationKeys } from "../../record/verification.js";
import { assumedKeys } from "../../stages/verification/assumed.js";
import { distinctValues } from "./distinct-values.js";
import { type Readers, testsOf } from "./key-flow.js";

/** What a verified stage might leave in the context with this report, as far as later conditions can tell. */
export function possibleVerifications(
  node: PipelineNode,
  { status }: Outcome,
  readers: Readers,
): Record<string, unknown>[] {
  if (!readers.has(STATUS_KEY) && !readers.has(CONFIDENCE_KEY)) return [{}];
  const usual = assumedKeys(node, status);
  if (isFailure(status)) return [usual];
  const clauses = testsOf(readers, CONFIDENCE_KEY);
  const range = (operator: ">=" | "<", value: string) =>
    ({ type: "compare", key: CONFIDENCE_KEY, operator, value }) as const;
  const confidences = distinctValues([range(">=", "0"), range("<", "1"), ...clauses])
    .all.flatMap((text) => parseNumber(text) ?? [])
    .filter((confidence) => confidence >= 0 && confidence < 1);
  const accepted =
    node.verification?.onUnverified === "ask" ? [verificationKeys({ status: "accepted", confidence: 0 })] : [];
  return [usual, ...confidences.map((confidence) => verificationKeys({ status: "passed", confidence })), ...accepted];
}
