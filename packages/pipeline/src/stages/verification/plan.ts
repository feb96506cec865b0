import type { PipelineNode, Verification } from "../../language/graph/pipeline.js";
import type { RunSettings } from "../../record/settings.js";
import {
  type VerificationSettings,
  type VerificationTier,
  verificationTiers,
  withDefaults,
} from "../../record/verification.js";
import { onModel } from "../context/stage-model.js";

/** How a stage is verified in one run: its attributes over the run's settings. */
export interface VerificationPlan extends Verification {
  /** Cheapest first. */
  readonly tiers: readonly VerificationTier[];
  /** Those that the stage asks for, and the settings leave out. */
  readonly turnedOff: readonly VerificationTier[];
  readonly votes: number;
  readonly retries: number;
}

export function planVerification(own: Verification, given?: Partial<VerificationSettings>): VerificationPlan {
  const settings = withDefaults(given);
  const isOn = (tier: VerificationTier): boolean => settings.tiers.includes(tier);
  const asked = {
    deterministic: Boolean(own.command || own.files.length > 0 || own.schema),
    judge: Boolean(own.criteria),
    vote: Boolean(own.criteria && (own.votes ?? isOn("vote"))),
  };
  const allowed = { deterministic: isOn("deterministic"), judge: isOn("judge"), vote: isOn("judge") || isOn("vote") };
  return {
    ...own,
    tiers: verificationTiers.filter((tier) => asked[tier] && allowed[tier]),
    turnedOff: verificationTiers.filter((tier) => asked[tier] && !allowed[tier]),
    votes: typeof own.votes === "number" ? own.votes : settings.votes,
    retries: own.retries ?? settings.retries,
    escalationModel: own.escalationModel ?? settings.escalationModel,
  };
}

export function asksJudges({ tiers }: VerificationPlan): boolean {
  return tiers.some((tier) => tier !== "deterministic");
}

/** How often one visit may do a stage's work, or check it, by the default settings and unless a person grants more. */
export function mostRounds({ type, verification, maxRetries }: PipelineNode): number {
  if (!verification || type === "verify") return maxRetries + 1;
  const { retries, escalationModel } = planVerification(verification);
  return (maxRetries + 1) * (retries + 1) * (escalationModel === undefined ? 1 : 2);
}

/** How many judges look at one round's work, by the default settings. */
export function judgesInRound({ verification }: PipelineNode): number {
  if (!verification) return 0;
  const { tiers, votes } = planVerification(verification);
  return Number(tiers.includes("judge")) + (tiers.includes("vote") ? votes : 0);
}

/** A stage's judges, as a node whose model can be looked up. With no verifier and no default, it is the stage's own. */
export function judgeOf(node: PipelineNode, { roles, model }: RunSettings): PipelineNode {
  const named = (roles?.verifier ?? model) === undefined ? node : onModel(node, "verifier");
  return { ...named, id: `the judge of ${node.id}` };
}

/** A stage after escalation, as a node whose model can be looked up. */
export function escalationOf(node: PipelineNode, model: string): PipelineNode {
  return { ...onModel(node, model), id: `the escalation of ${node.id}` };
}

/** Those of the two that a run may need for this node. */
export function helpersOf(node: PipelineNode, settings: RunSettings): PipelineNode[] {
  if (!node.verification) return [];
  const plan = planVerification(node.verification, settings.verification);
  return [
    ...(asksJudges(plan) ? [judgeOf(node, settings)] : []),
    ...(plan.escalationModel === undefined ? [] : [escalationOf(node, plan.escalationModel)]),
  ];
}
