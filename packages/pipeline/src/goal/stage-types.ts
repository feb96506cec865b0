/** The two stages that a goal's pipeline has and no other: one makes a plan, and one runs it as a child. */
export const PLAN_TYPE = "goal.plan";
export const WORK_TYPE = "goal.work";

/** The gate at which a person says what to change in a plan. */
export const COMMENT_NODE = "comment";

/** What holds where nothing is set. */
export const defaultPlanning = { maxReplans: 2, subtaskTimeoutMs: 60 * 60 * 1000 } as const;
