import type {
  ItemDetail,
  ItemStatus,
  ReportedFan,
  ReportedStage,
  RunReport,
  RunStatus,
  StageReport,
  TierResult,
  VerificationResult,
} from "@attractor/pipeline";
import { withoutItems } from "@attractor/pipeline/internal/fold";
import type { Style } from "../text/paint.js";

/** What a tier is called in a sentence. */
export const TIER_NAMES = { deterministic: "checks", judge: "judge", vote: "vote" } as const;

/** Each status has a mark too, for a terminal without colours. */
export const MARKS: Readonly<
  Record<RunStatus | StageReport["status"] | ItemStatus | "waiting", readonly [Style, string]>
> = {
  waiting: ["yellow", "?"],
  pending: ["dim", "·"],
  queued: ["cyan", "·"],
  running: ["cyan", "▸"],
  paused: ["yellow", "‖"],
  interrupted: ["yellow", "!"],
  cancelled: ["dim", "–"],
  success: ["green", "✓"],
  partial_success: ["yellow", "◐"],
  skipped: ["dim", "○"],
  retry: ["yellow", "↻"],
  fail: ["red", "✗"],
};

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
  return [verificationText(verification), gate, detail && withoutItems(detail)].filter(Boolean).join("; ");
}

/** An attempt in a run or in one of its child runs. */
export interface NestedStage extends ReportedStage {
  readonly runId: string;
  /** Marks a child run's attempts as the log does. */
  readonly margin: string;
  /** The items that it listed, if it is of a `for_each`. */
  readonly fan?: ReportedFan;
}

/** A run or one of its items. */
export type Work = Pick<RunReport, "runId" | "stages" | "fans" | "questions"> &
  Partial<Pick<ItemDetail, "fullLabel" | "cursor">>;

/** The attempts in order, each followed by those of its child run. Those of the items inside are left to their table. */
export function nestedStages({ runId, stages, fans, fullLabel }: Omit<Work, "questions">, margin = ""): NestedStage[] {
  const fanBySerial = new Map(fans.map((fan) => [fan.serial, fan]));
  return stages
    .filter(({ item }) => item === fullLabel)
    .flatMap((stage) => {
      const { serial, journalId = runId, childStages, childFans = [] } = stage;
      const ofChild = childStages
        ? nestedStages({ runId: journalId, stages: childStages, fans: childFans }, `${margin}│ `)
        : [];
      return [{ ...stage, runId, margin, fan: fanBySerial.get(serial) }, ...ofChild];
    });
}

/** Whether an attempt is in one of several fixed branches. An item's own attempts are not mingled with any. */
export function isInBranch({ cursor, margin }: NestedStage, work: Work): boolean {
  return cursor !== (margin === "" ? (work.cursor ?? "main") : "main");
}
