import { headOf } from "@attractor/agent/internal";
import type { ModelRole } from "../../language/graph/model-roles.js";
import type { StageContext } from "../context/stage-context.js";
import { stageModel } from "../context/stage-model.js";
import { memoriesAbout } from "../memory/recall.js";
import { type Rendering, renderPrompt } from "../prompts/prompts.js";
import { describeChecks, describeSubtask } from "./describe-plan.js";
import type { Subtask } from "./plan.js";
import type { GoalProgress } from "./progress.js";

const SUBJECT_LENGTH = 600;

/** What the planner is asked: for a first plan, or after a failure for the rest. */
export async function plannerPrompt(stage: StageContext, progress: GoalProgress, sentBack: boolean): Promise<string> {
  const { goal } = stage.pipeline;
  const { setback, finished, unfinished, plan } = progress;
  const rendering = await renderingFor(stage, "planner");
  const values = {
    goal,
    memory: memoriesAbout(stage, `${headOf(setback, SUBJECT_LENGTH)}\n${goal}`),
    feedback: feedback(progress, sentBack),
  };
  if (setback === "") return renderPrompt("planner", values, rendering);
  const acceptance =
    (plan?.acceptance && describeChecks(plan.acceptance)) || "A reviewer compares the result with the goal.";
  return renderPrompt(
    "replanner",
    { ...values, finished: described(finished), unfinished: described(unfinished), failure: setback, acceptance },
    rendering,
  );
}

/** How to render a prompt for the model that has this role. */
export async function renderingFor(stage: StageContext, role: ModelRole): Promise<Rendering> {
  const { node, settings, signal } = stage;
  const choice = stageModel({ ...node, llm: { ...node.llm, model: role } }, settings);
  return { prompts: settings.prompts, small: await stage.agentFor("worker", choice).isSmall(choice, signal) };
}

function feedback({ comments, plan, number, tried }: GoalProgress, sentBack: boolean): string {
  if (comments.length === 0) return "";
  const said = ["## What the person has said of earlier plans", ...comments.map((comment) => `- ${comment}`)].join(
    "\n",
  );
  if (!sentBack) return said;
  const leave = "Their word lets you drop a subtask, and change the plan's own `acceptance`.";
  if (tried === number) return `${said}\n\nPlan the rest as their last comment asks. ${leave}`;
  const request = `Hand it in again whole, changed as their last comment asks and otherwise as it was. ${leave}`;
  return `## The plan that was sent back\n${JSON.stringify(plan)}\n\n${said}\n\n${request}`;
}

function described(subtasks: readonly Subtask[]): string {
  return subtasks.map(describeSubtask).join("\n\n") || "Nothing.";
}
