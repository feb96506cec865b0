import { nodeOf } from "../../language/graph/edges.js";
import type { PipelineNode } from "../../language/graph/pipeline.js";
import { validateOrThrow } from "../../language/prepare-pipeline.js";
import { compilePlan } from "./compile-plan.js";
import { planSchema } from "./plan.js";
import { defaultPlanning } from "./stage-types.js";

/** The stages of a plan that needs all that any plan can, so that what is missing is known before the planner is paid. */
export function samplePlanNodes(): PipelineNode[] {
  const subtask = { task: "Work.", acceptance: { command: "make test", criteria: "It works." } };
  const plan = planSchema.parse({ subtasks: ["one", "other"].map((id) => ({ ...subtask, id })) });
  const dot = compilePlan(plan, {
    ...defaultPlanning,
    goal: "A goal.",
    finished: [],
    comments: [],
    exists: () => false,
    memory: true,
    rendering: { prompts: undefined, small: false },
  });
  const pipeline = validateOrThrow(dot);
  const names = { one: "each subtask", fork_1: "a parallel step", check_goal: "the whole goal" };
  return Object.entries(names).map(([id, name]) => ({ ...nodeOf(pipeline, id), id: name }));
}
