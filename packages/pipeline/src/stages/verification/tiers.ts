import type { TierResult, VerificationResult, VerificationTier } from "../../record/verification.js";
import type { Paused } from "../context/handler.js";
import type { StageContext } from "../context/stage-context.js";
import { confidenceOf } from "./confidence.js";
import { checkDeterministically } from "./deterministic.js";
import { askJudge, holdVote } from "./judges.js";
import { asksJudges, type VerificationPlan } from "./plan.js";
import { evidenceSnapshot } from "./snapshots.js";
import type { Finding, Work } from "./verdict.js";

/** What came of running the tiers once. */
export interface Examination {
  readonly passed: readonly TierResult[];
  /** The tier at which it stopped. */
  readonly failed?: TierResult;
  /** Why the stage fails, if protected files were changed. */
  readonly violation?: string;
  /** The workspace as it was checked, if a gate may compare it with its own. */
  readonly snapshot?: string;
}

/**
 * Runs the tiers on a piece of work, cheapest first, until one fails. A resume runs none again that had ended. Work that
 * changed protected files is examined no further: a command's pass would prove nothing, and a judge would be paid in vain.
 */
export async function runTiers(stage: StageContext, plan: VerificationPlan, work: Work): Promise<Examination | Paused> {
  const passed: TierResult[] = [];
  // It is taken after the command, which may leave files of its own.
  const snapshot = (): Promise<string | undefined> => evidenceSnapshot(stage, work.round);

  async function examine(tier: VerificationTier): Promise<Finding | Paused> {
    if (tier === "deterministic") return checkDeterministically(stage, plan, work);
    const checks = passed.find((result) => result.tier === "deterministic")?.evidence;
    const submission = { ...work, checks };
    // What a person saves while a judge reads is not what it has passed.
    await snapshot();
    return tier === "judge" ? askJudge(stage, submission) : holdVote(stage, submission, plan.votes);
  }

  const violation = await stage.guard?.enforce();
  if (violation !== undefined) return { passed, violation };
  for (const tier of plan.tiers) {
    const result = await journaled(stage, tier, work.round, () => examine(tier));
    if ("pause" in result) return result;
    // The command runs the model's code, which could rewrite a test on its way.
    const byCommand = tier === "deterministic" && plan.command ? await stage.guard?.enforce("check") : undefined;
    if (byCommand !== undefined) return { passed: [], violation: byCommand };
    if (!result.passed) return { passed, failed: result };
    passed.push(result);
  }
  return { passed, snapshot: await snapshot() };
}

async function journaled(
  stage: StageContext,
  tier: VerificationTier,
  round: number,
  examine: () => Promise<Finding | Paused>,
): Promise<TierResult | Paused> {
  const key = `verification:${round}:${tier}`;
  const known = stage.recall<TierResult>(key);
  if (known) {
    stage.addCost(known.costUsd);
    return known;
  }
  const spentBefore = stage.work.costUsd ?? 0;
  const place = { node: stage.node.id, serial: stage.order.serial, round };
  stage.remark({ type: "verification_started", ...place, tier });
  const finding = await examine();
  // A command or a judge that was cut short has found nothing.
  stage.signal.throwIfAborted();
  if ("pause" in finding) return finding;
  const result = { tier, ...finding, costUsd: (stage.work.costUsd ?? 0) - spentBefore };
  stage.remark({ type: "verification_checked", ...place, ...result });
  stage.note(key, result);
  return result;
}

/** Says which checks will not be made, before a model is paid. It throws if a judge would have nothing to go by. */
export function beforeWork(stage: StageContext, plan: VerificationPlan): void {
  if (asksJudges(plan) && stage.expand(plan.criteria ?? "").trim() === "")
    throw new Error("its verify_criteria are empty once their variables are filled in, so a judge could check nothing");
  if (plan.turnedOff.length > 0)
    stage.warn(`The setting verification.tiers turns off these checks of its work: ${plan.turnedOff.join(", ")}.`);
}

/** What came of running the tiers once, for the journal. */
export function resultOf(
  plan: VerificationPlan,
  { passed, failed, snapshot }: Examination,
  progress: Pick<VerificationResult, "retries" | "escalatedTo">,
): VerificationResult {
  const evidence = { ...progress, tiers: passed.map(({ tier }) => tier), votes: (failed ?? passed.at(-1))?.votes };
  if (failed || passed.length === 0) return { ...evidence, status: failed ? "failed" : "skipped", confidence: 0 };
  return { ...evidence, status: "passed", confidence: confidenceOf(plan, evidence), snapshot };
}
