import type { ReportedStage } from "@attractor/pipeline";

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
