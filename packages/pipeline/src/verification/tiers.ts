import type { ActiveStage } from "../handlers/active-stage.js";
import type { Paused } from "../handlers/handler.js";
import { checkDeterministically } from "./deterministic.js";
import { askJudge, holdVote } from "./judges.js";
import { asksJudges, type VerificationPlan } from "./plan.js";
import type { TierResult } from "./result.js";
import type { VerificationTier } from "./settings.js";
import { evidenceSnapshot } from "./snapshots.js";
import type { Finding, Work } from "./work.js";

/** What came of running the tiers once. */
export interface Examination {
  readonly passed: readonly TierResult[];
  /** The tier at which it stopped. */
  readonly failed?: TierResult;
  /** The workspace that judges saw, and that a gate may compare with its own. */
  readonly snapshot?: string;
}

/** Runs the tiers on a piece of work, cheapest first, until one fails. A resume runs none again that had ended. */
export async function runTiers(stage: ActiveStage, plan: VerificationPlan, work: Work): Promise<Examination | Paused> {
  const passed: TierResult[] = [];
  // It is taken after the command, which may leave files of its own.
  const snapshot = (): Promise<string | undefined> => evidenceSnapshot(stage, work.round, asksJudges(plan));

  async function examine(tier: VerificationTier): Promise<Finding | Paused> {
    if (tier === "deterministic") return checkDeterministically(stage, plan, work);
    const checks = passed.find((result) => result.tier === "deterministic")?.evidence;
    const matter = { ...work, checks, snapshot: (await snapshot()) ?? "" };
    return tier === "judge" ? askJudge(stage, matter) : holdVote(stage, matter, plan.votes);
  }

  for (const tier of plan.tiers) {
    const result = await journaled(stage, tier, work.round, () => examine(tier));
    if ("pause" in result) return result;
    if (!result.passed) return { passed, failed: result };
    passed.push(result);
  }
  return { passed, snapshot: await snapshot() };
}

async function journaled(
  stage: ActiveStage,
  tier: VerificationTier,
  round: number,
  examine: () => Promise<Finding | Paused>,
): Promise<TierResult | Paused> {
  const key = `verification:${round}:${tier}`;
  const spentBefore = stage.usage.costUsd ?? 0;
  const known = stage.recall<TierResult>(key);
  if (known) {
    stage.usage = { ...stage.usage, costUsd: spentBefore + known.costUsd };
    return known;
  }
  const place = { node: stage.node.id, serial: stage.order.serial, round };
  stage.run.remark({ type: "verification_started", ...place, tier });
  const finding = await examine();
  // A command or a judge that was cut short has found nothing.
  stage.signal.throwIfAborted();
  if ("pause" in finding) return finding;
  const result = { tier, ...finding, costUsd: (stage.usage.costUsd ?? 0) - spentBefore };
  stage.run.remark({ type: "verification_checked", ...place, ...result });
  stage.note(key, result);
  return result;
}
