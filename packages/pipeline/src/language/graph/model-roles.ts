/** The parts that a stage may name in place of a model. */
export const modelRoles = ["planner", "executor", "verifier", "extractor"] as const;

/** A part that a model plays. */
export type ModelRole = (typeof modelRoles)[number];
