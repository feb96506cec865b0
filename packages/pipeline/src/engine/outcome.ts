export const STAGE_STATUSES = ["success", "partial_success", "skipped", "retry", "fail"] as const;

/** How a stage ended. */
export type StageStatus = (typeof STAGE_STATUSES)[number];

/** What a stage tells the engine. It is plain JSON. */
export interface Outcome {
  readonly status: StageStatus;
  readonly preferredLabel?: string;
  readonly suggestedNextIds?: readonly string[];
  readonly contextUpdates?: Readonly<Record<string, unknown>>;
  readonly notes?: string;
  readonly failureReason?: string;
  /** The status is a model's own judgement. Such a `fail` takes its route at once, if it has one. */
  readonly verdict?: boolean;
  /** The edge that a person chose. It is taken whatever its condition says. */
  readonly choice?: { readonly to: string; readonly label: string };
  /** @internal What a `for_each` reads in place of its key, in a run whose stages make no real list. */
  readonly list?: string | readonly unknown[];
}

export function isStageStatus(word: string): word is StageStatus {
  return STAGE_STATUSES.some((status) => status === word);
}

/** Whether this status satisfies a goal gate. */
export function isSuccess(status: StageStatus): boolean {
  return status === "success" || status === "partial_success";
}

export function isFailure(status: StageStatus): boolean {
  return status === "fail" || status === "retry";
}

export function failure(failureReason: string): Outcome {
  return { status: "fail", failureReason };
}

export function reasonOf(outcome: Outcome): string {
  return outcome.failureReason || outcome.notes || `it ended as ${outcome.status} and gave no reason`;
}
