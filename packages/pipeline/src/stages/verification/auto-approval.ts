import type { PipelineNode } from "../../language/graph/pipeline.js";
import { CONFIDENCE_KEY, STATUS_KEY, type VerificationSettings, withDefaults } from "../../record/verification.js";
import type { StageContext } from "../context/stage-context.js";
import type { StageView } from "../context/stage-view.js";
import { approvingChoice } from "../interview/gate-choices.js";
import { snapshotFor } from "./snapshots.js";

const ASKED = "asked";

/** The confidence at which a gate passes by itself, if it ever does. */
function thresholdOf({ gate }: PipelineNode, settings?: Partial<VerificationSettings>): number | undefined {
  return gate.autoApproveConfidence === true ? withDefaults(settings).threshold : gate.autoApproveConfidence;
}

/** The answer that a gate gives itself, which is journaled. Once it has asked a person, it waits for that person. */
export async function autoApproval(stage: StageContext): Promise<string | undefined> {
  const { settings, node, order } = stage;
  const threshold = thresholdOf(node, settings.verification);
  const choice = approvingChoice(node);
  if (threshold === undefined || !choice || stage.recall(ASKED)) return undefined;
  const answered = stage.answersLeft().length > 0;
  const evidence = answered ? undefined : await freshEvidence(stage, threshold);
  if (!evidence) {
    stage.note(ASKED, true);
    return undefined;
  }
  const place = { node: node.id, serial: order.serial };
  stage.remark({ type: "gate_auto_approved", ...place, answer: choice.label, threshold, ...evidence });
  return choice.label;
}

/** The answer that a gate would give itself in a scenario, which has no files and no settings. */
export function assumedApproval({ node, previous }: StageView): string | undefined {
  const { status, contextUpdates = {} } = previous?.outcome ?? {};
  const passed = status === "success" && contextUpdates[STATUS_KEY] === "passed";
  const confident = Number(contextUpdates[CONFIDENCE_KEY]) >= (thresholdOf(node) ?? Number.POSITIVE_INFINITY);
  return passed && confident ? approvingChoice(node)?.label : undefined;
}

/**
 * The evidence is that of the stage just before the gate, about the files as they still are. It comes from the journal
 * and not from the context, where an earlier stage's would linger.
 */
async function freshEvidence(
  stage: StageContext,
  threshold: number,
): Promise<{ verifiedNode: string; confidence: number } | undefined> {
  const { previous, order } = stage;
  if (previous?.verification?.status !== "passed" || order.arrival.outcome.status !== "success") return undefined;
  const { confidence, snapshot } = previous.verification;
  if (confidence < threshold || snapshot === undefined) return undefined;
  const now = await snapshotFor(stage);
  if (now === undefined) return undefined;
  const changes = await (await stage.workingCopy.snapshots()).changes(snapshot, now);
  // A worktree's commit follows the check, and changes no file.
  const isFresh = changes.every(({ category }) => category === "litter" || category === "repository");
  return isFresh ? { verifiedNode: previous.node, confidence } : undefined;
}
