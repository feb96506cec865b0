import { dirname, resolve } from "node:path";
import { PLAN_TYPE, WORK_TYPE } from "../../language/graph/node-kinds.js";
import type { PipelineSource } from "../../language/graph/pipeline.js";
import type { PlanningOptions } from "../../record/options.js";
import { RunError } from "../../record/run-error.js";
import { isFolder } from "../../workspace/stat-at.js";
import { assignments, durationText, escapeVariables, literal, nodeStatement, plainText } from "./dot-text.js";
import { COMMENT_NODE, defaultPlanning, GOAL_PATH, STUCK_NODE } from "./stage-types.js";

const PLANNER_TURNS = 60;

/** The pipeline that plans a goal, has the plan approved, carries it out and plans again. Any way to run one takes it. */
export function goalPipeline(goal: string, options: PlanningOptions = {}): PipelineSource {
  const { maxReplans = defaultPlanning.maxReplans, subtaskTimeoutMs = defaultPlanning.subtaskTimeoutMs } = options;
  const planFile = options.planFile === undefined ? undefined : resolve(options.planFile);
  const problem = problemWith(goal, { maxReplans, subtaskTimeoutMs, planFile });
  if (problem) throw new RunError("not_ready", problem);

  const written = literal(goal);
  const time = durationText(subtaskTimeoutMs);
  const planner = { type: PLAN_TYPE, llm_model: "planner", max_turns: PLANNER_TURNS };
  const lines = [
    ...assignments({ goal: written, memory: true, ...escapeVariables(written) }).map((line) => `  ${line}`),
    "",
    "  start [shape=Mdiamond]",
    "  exit [shape=Msquare]",
    nodeStatement("plan", { ...planner, subtask_timeout: time, plan_file: planFile }),
    planFile === undefined ? carryingOut(maxReplans) : "  start -> plan -> exit",
  ];
  return { path: GOAL_PATH, text: `digraph Goal {\n${lines.join("\n")}\n}\n`, files: {}, children: {} };
}

function carryingOut(maxReplans: number): string {
  return `  approve [shape=hexagon, prompt="Carry out this plan?"]
  ${COMMENT_NODE} [shape=hexagon, mode=freeform, prompt="What should the planner change?"]
  work [type="${WORK_TYPE}"]
  ${STUCK_NODE} [shape=hexagon, prompt="The goal is not reached. What now?"]

  start -> plan -> approve
  plan -> ${STUCK_NODE} [condition="outcome=fail && internal.node_visit_count > 1", weight=1]
  plan -> exit [condition="outcome=fail"]
  approve -> work [label="[Y] Yes"]
  approve -> exit [label="[N] No", condition="outcome=fail"]
  approve -> ${COMMENT_NODE} [label="[C] Change"]
  ${COMMENT_NODE} -> plan
  work -> plan [condition="outcome=fail && internal.node_visit_count <= ${maxReplans}", weight=1]
  work -> ${STUCK_NODE} [condition="outcome=fail"]
  work -> exit
  ${STUCK_NODE} -> exit [label="[S] Stop", condition="outcome=fail"]
  ${STUCK_NODE} -> plan [label="[R] Replan"]
  ${STUCK_NODE} -> ${COMMENT_NODE} [label="[C] Change"]`;
}

function problemWith(
  goal: string,
  { maxReplans, subtaskTimeoutMs, planFile }: PlanningOptions & Required<Omit<PlanningOptions, "planFile">>,
): string | undefined {
  if (plainText(goal) === "") return "The goal is empty. Say what is to be done.";
  if (!Number.isSafeInteger(maxReplans) || maxReplans < 0)
    return `maxReplans must be a whole number, 0 or more, not ${maxReplans}.`;
  if (!Number.isSafeInteger(subtaskTimeoutMs) || subtaskTimeoutMs < 1)
    return `A subtask's time must be a whole number of milliseconds, 1 or more, not ${subtaskTimeoutMs}.`;
  if (planFile === undefined) return undefined;
  if (!isFolder(dirname(planFile))) return `The plan cannot be saved, as there is no folder ${dirname(planFile)}.`;
  return isFolder(planFile) ? `The plan cannot be saved as ${planFile}, which is a folder.` : undefined;
}
