import { type Rendering, renderPrompt } from "../prompts/prompts.js";
import { describeProgress } from "./describe-plan.js";
import {
  assignments,
  type DotAttributes,
  dotValue,
  durationText,
  escapeVariables,
  literal,
  nodeStatement,
} from "./dot-text.js";
import { type Acceptance, type Plan, type Subtask, stepsOf } from "./plan.js";
import { notTakenOver } from "./progress.js";
import { acceptanceOf, type EarlierWork, protectAttribute } from "./protected-tests.js";

/** A model that goes round in circles is relieved after these, and not only when its subtask's time is up. */
const MOST_TURNS = { small: 60, large: 200 };

export interface Compilation extends EarlierWork {
  readonly comments: readonly string[];
  readonly goal: string;
  readonly subtaskTimeoutMs: number;
  readonly memory: boolean;
  /** For the executor's prompt. */
  readonly rendering: Rendering;
}

/** A stretch of the pipeline: its statements, and its nodes in the order that they are passed. */
interface Part {
  readonly title: string;
  readonly statements: readonly string[];
  readonly chain: readonly string[];
}

/** The pipeline that carries out a sound plan. Nothing that a model wrote is more than text in it. */
export function compilePlan(plan: Plan, compilation: Compilation): string {
  const steps = stepsOf(plan.subtasks);
  const parts = [
    ...steps.map((_, index) => stepPart(plan, steps, index, compilation)),
    closingPart(plan, steps, compilation),
  ];
  const goal = literal(compilation.goal);
  const body = [
    "  start [shape=Mdiamond]\n  exit [shape=Msquare]",
    ...parts.map(({ title, statements }) => [`  // ${title}`, ...statements].join("\n")),
    `  ${["start", ...parts.map(({ chain }) => chain.join(" -> ")), "exit"].join("\n    -> ")}`,
  ].join("\n\n");
  const settings = assignments({ goal, memory: compilation.memory || undefined, ...escapeVariables(goal + body) });
  return `digraph Plan {\n${settings.map((line) => `  ${line}\n`).join("")}\n${body}\n}\n`;
}

function stepPart(plan: Plan, steps: readonly Subtask[][], index: number, compilation: Compilation): Part {
  const step = steps[index] ?? [];
  const title = `Step ${index + 1}`;
  const statements = step.map((subtask) => subtaskStatement(subtask, plan, steps, compilation));
  const ids = step.map(({ id }) => dotValue(id));
  if (step.length === 1) return { title, statements, chain: ids };
  const [fork, join] = [`fork_${index + 1}`, `join_${index + 1}`];
  return {
    title: `${title}, in parallel`,
    statements: [
      nodeStatement(fork, { shape: "component", workspace: "merge", join_policy: "all_success" }),
      ...statements,
      nodeStatement(join, { shape: "tripleoctagon" }),
    ],
    chain: [fork, `{${ids.join(" ")}}`, join],
  };
}

function subtaskStatement(subtask: Subtask, plan: Plan, steps: readonly Subtask[][], compilation: Compilation): string {
  const { id, task } = subtask;
  const progress = describeProgress(compilation.finished, steps, subtask);
  const prompt = renderPrompt("executor", { task, progress }, compilation.rendering);
  return nodeStatement(id, {
    llm_model: "executor",
    timeout: durationText(compilation.subtaskTimeoutMs),
    max_turns: MOST_TURNS[compilation.rendering.small ? "small" : "large"],
    protect: protectAttribute(subtask, plan, compilation),
    ...checkAttributes(acceptanceOf(subtask)),
    prompt: literal(prompt),
  });
}

/** A later subtask, or a merge, may break what passed before. So the cheap checks are made again, and the goal is judged. */
function closingPart({ subtasks, acceptance }: Plan, steps: readonly Subtask[][], compilation: Compilation): Part {
  const { goal, comments, finished } = compilation;
  const criteria = [
    `The whole of this goal is met: ${goal}`,
    ...comments.map((comment) => `The person who set the goal has since said: ${comment}`),
    acceptance?.criteria,
  ];
  const whole = { command: "", files: [], ...acceptance, criteria: criteria.filter(Boolean).join("\n") };
  const last = steps.at(-1) ?? [];
  const justChecked = last.length === 1 ? last : [];
  const checks = new Map<string, Acceptance>();
  const made = new Set([whole.command]);
  for (const subtask of [...notTakenOver(finished, subtasks), ...steps.flat()]) {
    const { command, files } = subtask.acceptance;
    const again = { command: made.has(command) ? "" : command, files, criteria: "" };
    if (justChecked.includes(subtask) || (again.command === "" && files.length === 0)) continue;
    made.add(command);
    checks.set(`recheck_${subtask.id}`, again);
  }
  return {
    title: "The result as a whole",
    statements: [
      ...[...checks].map(([id, check]) => nodeStatement(id, { type: "verify", ...checkAttributes(check) })),
      nodeStatement("check_goal", { type: "verify", ...checkAttributes(whole) }),
    ],
    chain: [...checks.keys(), "check_goal"].map(dotValue),
  };
}

function checkAttributes({ command, files, criteria }: Acceptance): DotAttributes {
  return {
    verify_command: command,
    // A model wrote the command, so it may do no more than the model's own.
    verify_as: command && "model",
    verify_files: literal(files.join(", ")),
    verify_criteria: literal(criteria),
  };
}
