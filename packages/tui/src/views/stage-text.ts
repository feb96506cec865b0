import type { ReportedStage, StageReport, TierResult, VerificationResult } from "@attractor/pipeline";

/** What a tier is called in a sentence. */
export const TIER_NAMES = { deterministic: "checks", judge: "judge", vote: "vote" } as const;

/** They set output apart in a prompt, and are noise in a single line. */
const FENCES = /\n`{3,}$/gm;

export function checkedText({ node, tier, passed, votes, evidence }: TierResult & { readonly node: string }): string {
  const count = votes ? `, ${votes.passed} of ${votes.total}` : "";
  return passed
    ? `${node} passed its ${TIER_NAMES[tier]}${count}`
    : `${node} failed its ${TIER_NAMES[tier]}: ${evidence.replace(FENCES, "")}`;
}

/** How a stage that did not fail was verified. One that failed has its reason. */
export function verificationText(verification: VerificationResult | undefined): string {
  if (!verification || verification.status === "failed") return "";
  const { status, confidence, tiers, votes, retries, escalatedTo } = verification;
  if (status !== "passed") return status === "accepted" ? "unverified, accepted by a person" : "not verified";
  const evidence = [
    ...tiers.map((tier) => (tier === "vote" && votes ? `vote ${votes.passed} of ${votes.total}` : TIER_NAMES[tier])),
    retries > 0 && `${retries} ${retries === 1 ? "retry" : "retries"}`,
    escalatedTo && `on ${escalatedTo}`,
  ];
  return `verified, confidence ${confidence} (${evidence.filter(Boolean).join(", ")})`;
}

/** A stage's reason or notes, after what is known of its verification. */
export function stageDetail({ verification, autoApproved, detail }: Readonly<StageReport>): string {
  const gate =
    autoApproved && `passed by itself: confidence ${autoApproved.confidence}, threshold ${autoApproved.threshold}`;
  return [verificationText(verification), gate, detail].filter(Boolean).join("; ");
}

/** An attempt in a run or in one of its child runs. */
export interface NestedStage extends ReportedStage {
  readonly runId: string;
  /** Marks a child run's attempts as the log does. */
  readonly margin: string;
}

/** The attempts in order, each followed by those of its child run. */
export function nestedStages(runId: string, stages: readonly ReportedStage[], margin = ""): NestedStage[] {
  return stages.flatMap((stage) => [
    { ...stage, runId, margin },
    ...nestedStages(stage.journalId ?? runId, stage.childStages ?? [], `${margin}│ `),
  ]);
}
