import { headOf } from "@attractor/agent/internal";
import { type Acceptance, type Plan, type Subtask, stepsOf } from "./plan.js";
import { type GoalProgress, notTakenOver } from "./progress.js";

const TITLE_LENGTH = 100;

/** A plan for a person to approve. Every command that it would run for a check is there in full. */
export function describePlan({ subtasks, acceptance }: Plan, { finished, unfinished }: GoalProgress): string {
  const kept = notTakenOver(finished, subtasks);
  const steps = stepsOf(subtasks).map((step, index) =>
    [`Step ${index + 1}${step.length > 1 ? ", in parallel" : ""}`, ...step.map(describeSubtask).map(indented)].join(
      "\n",
    ),
  );
  const again = "the commands and files above are checked again, and a reviewer compares the result with the goal";
  return [
    listed("Finished, and kept", kept),
    listed("Not finished, and left out", notTakenOver(unfinished, subtasks)),
    ...steps,
    [`At the end, ${again}`, acceptance && indented(describeChecks(acceptance))].filter(Boolean).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function describeSubtask({
  id,
  title,
  task,
  depends_on,
  replaces,
  changes_tests,
  installs,
  acceptance,
}: Subtask): string {
  const others = replaces.filter((other) => other !== id);
  const relations = [
    depends_on.length > 0 ? ` (after ${depends_on.join(", ")})` : "",
    others.length > 0 ? ` (replaces ${others.join(", ")})` : "",
  ];
  const heading = `${id}${title && `: ${oneLine(title)}`}${relations.join("")}`;
  const permitted = labelled({
    "May change the tests": changes_tests.join(", "),
    "Installs or replaces": installs.join(", "),
  });
  return [heading, ...[task, permitted, describeChecks(acceptance)].filter(Boolean).map(indented)].join("\n");
}

export function describeChecks({ command, files, criteria }: Acceptance): string {
  return labelled({ "Must pass": command, "Must exist": files.join(", "), "Must hold": criteria });
}

function labelled(values: Readonly<Record<string, string>>): string {
  return Object.entries(values)
    .filter(([, value]) => value !== "")
    .map(([name, value]) => `${name}: ${value.replaceAll("\n", "\n    ")}`)
    .join("\n");
}

/** A line for each subtask, as it stands while one of them is being done. Steps run in order, so that is known ahead. */
export function describeProgress(finished: readonly Subtask[], steps: readonly Subtask[][], current: Subtask): string {
  const now = steps.findIndex((step) => step.includes(current));
  const stateIn = (step: number): string => (step < now ? "done" : step > now ? "later" : "another agent, now");
  const line = (subtask: Subtask, state: string): string =>
    `- [${subtask === current ? "YOURS" : state}] ${subtask.id}: ${titleOf(subtask)}`;
  return [
    ...finished.map((subtask) => line(subtask, "done")),
    ...steps.flatMap((step, index) => step.map((subtask) => line(subtask, stateIn(index)))),
  ].join("\n");
}

function titleOf({ title, task }: Subtask): string {
  return headOf(oneLine(title || task), TITLE_LENGTH);
}

function listed(heading: string, subtasks: readonly Subtask[]): string {
  const lines = subtasks.map((subtask) => `  ${subtask.id}: ${titleOf(subtask)}`);
  return lines.length > 0 ? [heading, ...lines].join("\n") : "";
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ");
}

function indented(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}
