import type { Pipeline, PipelineNode } from "../../language/graph/pipeline.js";

/** The two stages that a goal's pipeline has and no other: one makes a plan, and one runs it as a child. */
export const PLAN_TYPE = "goal.plan";
export const WORK_TYPE = "goal.work";

/** The gate at which a person says what to change in a plan. */
export const COMMENT_NODE = "comment";

/** The gate at which a person says whether to go on, once the replans are used up or one has found no way. */
export const STUCK_NODE = "stuck";

/** Whether `autoApprove` must leave this gate to a person. It approves plans, and neither gives up nor gives advice. */
export function needsPerson({ nodes }: Pipeline, { id }: PipelineNode): boolean {
  return nodes.get("work")?.type === WORK_TYPE && (id === STUCK_NODE || id === COMMENT_NODE);
}

/** What holds where nothing is set. */
export const defaultPlanning = { maxReplans: 2, subtaskTimeoutMs: 60 * 60 * 1000 } as const;
